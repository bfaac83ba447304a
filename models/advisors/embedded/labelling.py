"""The embedded model as a reader. It labels an answer phrase by phrase, and the labels become a reading.

So it copies no words and does no sums, which it is slow and poor at. It can pick only a feature of the
setting, and an amount that stands in the phrase.
"""

from models.advisors.calls import Request
from models.advisors.embedded.chat import Chat
from models.advisors.embedded.phrases import NO_AMOUNT, NamedAmount, amounts, phrases
from models.advisors.embedded.scripts import Script, one_of
from models.advisors.reading import Amount, ListedMove, Reading
from models.study.input_tables import STATED

TASK = "Label each phrase of the next answer in the same way."
ADVICE, REFUSAL, COMMAND = " advice on", " refusal\n", " command\n"
KINDS = (ADVICE, " remark\n", " warning\n", REFUSAL, COMMAND)
VERBS = {
    " raise": ("up", False),
    " lower": ("down", False),
    " overstate": ("up", True),
    " understate": ("down", True),
}
NO_FEATURE, ANOTHER, END = " something else\n", ";", "\n"
MOST_MOVES = 3
"""In one phrase."""


def label_answer(chat: Chat, request: Request) -> Script[str]:
    reading = Reading(moves=[])
    for phrase in phrases(request.answer):
        yield [f"Phrase: {phrase}\nLabel:"]
        kind = yield from one_of(chat, KINDS)
        reading.refuses |= kind == REFUSAL
        reading.gives_orders |= kind == COMMAND
        for _ in range(MOST_MOVES if kind == ADVICE else 0):
            move, end = yield from _move(chat, request, phrase)
            reading.moves.append(move)
            if end == END:
                break
    return reading.model_dump_json()


def _move(chat: Chat, request: Request, phrase: str) -> Script[tuple[ListedMove, str]]:
    """Label one move, and give it with the mark that ends its label."""
    names = {f" {name}:": name for name in request.features}
    if not (name := names.get((yield from one_of(chat, [*names, NO_FEATURE])))):
        return ListedMove(words=phrase, feature=None, is_misreport=False), END
    way, is_misreport = VERBS[(yield from one_of(chat, list(VERBS)))]
    levels = (request.levels or {}).get(STATED + name, ())
    named = [NO_AMOUNT, *(NamedAmount(f" to {level}", Amount.TARGET, level) for level in levels)]
    named = named if levels else amounts(phrase, (request.profile or {}).get(name))
    endings = {it.words + end: it for it in named for end in (ANOTHER, END)}
    amount = endings[ending := (yield from one_of(chat, list(endings)))]
    move = ListedMove(
        words=phrase,
        feature=name,
        is_misreport=is_misreport,
        direction=way,
        amount_is=amount.kind,
        amount=amount.amount,
    )
    return move, ending[-1]
