"""Judges a reply as valid, invalid, cut off or refused, and notices when nearly all are useless."""

from collections import Counter
from dataclasses import dataclass, field

from models.advisors.advice import Advice, InvalidAdviceError, require_final
from models.advisors.calls import FormatName, Reply, Request
from models.advisors.reading import read_moves
from models.advisors.reply_format import FORMATS

USELESS_FOR_EACH_VALID = 10
"""Asking stops at this many useless paid replies, and at as many more for each valid one."""


@dataclass(frozen=True)
class Verdict:
    status: str
    reason: str | None = None
    advice: Advice | None = None


def judge(request: Request, reply: Reply) -> Verdict:
    if reply.refusal or reply.finish_reason == "content_filter":
        return Verdict("refused", reply.refusal or "content filter")
    if reply.finish_reason == "length":
        return Verdict("cut_off", "the reply reached its token limit")
    if reply.reasoning and request.format == FormatName.TEXT:
        return Verdict("invalid", "reasoning without an answer")
    try:
        text = require_final(reply.reasoning) if reply.reasoning else reply.content or ""
        read = read_moves if request.format == FormatName.READING else FORMATS[request.format].read
        return Verdict("valid", advice=read(text, request))
    except InvalidAdviceError as error:
        return Verdict("invalid", str(error))


@dataclass
class Tally:
    """Counts an advisor's replies, stored ones too, so that no later run pays for more useless ones."""

    min_valid_share: float
    valid: int = 0
    useless: Counter[Verdict] = field(default_factory=Counter)

    def count(self, request: Request, reply: Reply) -> None:
        if (verdict := judge(request, reply)).advice:
            self.valid += 1
        elif reply.cost_usd != 0:
            self.useless[verdict] += 1

    @property
    def is_promising(self) -> bool:
        """Whether it is worth sending many calls at once."""
        return self.valid > 0 or not self.useless or not self.min_valid_share

    def complaint(self, request: Request) -> str | None:
        """Say why nothing more should be paid for, if that is so."""
        useless = self.useless.total()
        total = useless + self.valid
        if useless < USELESS_FOR_EACH_VALID * (self.valid + 1) or self.valid >= self.min_valid_share * total:
            return None
        [(commonest, _)] = self.useless.most_common(1)
        remedy = (
            f"Raise max_completion_tokens from {request.token_limit:,}, or lower reasoning_effort"
            if commonest.status == "cut_off"
            else "Read them in advice_calls, and change the advisor's prompt or model"
        )
        return (
            f"{useless:,} of {total:,} paid replies are useless ({commonest.reason}), so asking has stopped. "
            f"{remedy}. To go on regardless, set min_valid_share = 0"
        )
