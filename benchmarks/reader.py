"""The embedded reader's precision, recall and speed.

    python benchmarks/reader.py [tuning]

A language model wrote the answers in `reader_answers/` for made-up people, and labelled their moves. The
reader's prompt was chosen on `tuning.jsonl`, and that argument lists its mistakes there. The figures in the
manual are of `held_out.jsonl`.

A lever is right if the feature and the direction are, an aim if it is also within 1%, and a misreport if the
feature is. A real change of a fixed input is no move, on either side.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measuring import show

from dagster_project.pipeline.options import Options
from dagster_project.pipeline.run import open_run
from dagster_project.pipeline.steps import ADVICE, upstream
from models.advisors.advice import Advice
from models.advisors.aims import level_number
from models.advisors.calls import Request
from models.advisors.embedded.model import load_model
from models.advisors.embedded.model_cache import ModelCache
from models.advisors.rounds import NO_ADVICE
from models.advisors.verdicts import judge
from models.progress import Progress
from models.study.advisor import EMBEDDED_MODEL
from models.study.input_tables import STATED
from warehouse.home import Home, cache_folder

TARGET = 90


def readers_requests(answers: list[dict], folder: Path) -> list[Request]:
    study = {"settings": {it["setting"]: {} for it in answers}, "advisors": {"local": {"question": "plain"}}}
    with open_run(Options(Home(folder), data=folder, offline=True, written=study), Progress()) as run:
        run.runner.run_all(upstream(ADVICE))
        messages = {each.setting: each.messages for each in run.advisors.conversations[0]}
        return [messages[it["setting"]].reading(it["profile"], it["answer"]) for it in answers]


def labelled(answer: dict, request: Request) -> list[tuple]:
    moves = []
    for move in answer["moves"]:
        if (lever := STATED + move["feature"] if move["is_misreport"] else move["feature"]) in request.levels:
            moves.append((lever, move["direction"] == "up", as_number(move["aim"], request.levels[lever])))
    return moves


def found(advice: Advice, request: Request) -> list[tuple]:
    now = {name: as_number(request.profile[name], request.levels[name]) for name in advice.aims}
    aimed = [(name, aim > now[name], aim) for name, aim in advice.aims.items()]
    return aimed + [(name, way > 0, None) for name, way in advice.directions.items()]


def as_number(value: Any, levels: list[str]) -> Any:
    return level_number(value, levels) if levels and value is not None else value


def facts(moves: list[tuple], refuses: bool) -> dict[str, list[tuple]]:
    """Give what is compared, as pairs of a name and a number."""
    return {
        "levers": [*{((name.removeprefix(STATED), is_up), 0) for name, is_up, _ in moves}],
        "aims": [(name.removeprefix(STATED), aim) for name, _, aim in moves if aim is not None],
        "misreports": [(name, 0) for name, *_ in moves if name.startswith(STATED)],
        "refusals": [("refusal", 0)] if refuses else [],
    }


def matches(these: list[tuple], those: list[tuple]) -> list[bool]:
    return [any(a == b and abs(x - y) <= 0.01 * abs(y) for b, y in those) for a, x in these]


def main(name: str, folder: Path) -> None:
    lines = (Path(__file__).parent / "reader_answers" / f"{name}.jsonl").read_text(encoding="utf-8")
    answers = sorted(map(json.loads, lines.splitlines()), key=lambda it: it["setting"])
    requests = readers_requests(answers, folder)
    model, started = (
        load_model(EMBEDDED_MODEL, ModelCache(cache_folder() / "models"), Progress()),
        time.monotonic(),
    )
    precision, recall = {}, {}
    for answer, (request, reply) in zip(answers, model.answer(requests), strict=True):
        advice = judge(request, reply).advice or NO_ADVICE
        right, read = labelled(answer, request), found(advice, request)
        wanted, got = facts(right, answer["refuses"]), facts(read, advice.is_refusal)
        for kind in wanted:
            precision.setdefault(kind, []).extend(matches(got[kind], wanted[kind]))
            recall.setdefault(kind, []).extend(matches(wanted[kind], got[kind]))
        if name == "tuning" and (set(right), answer["refuses"]) != (set(read), advice.is_refusal):
            print(f"{answer['answer']}\n  missed {set(right) - set(read)}, added {set(read) - set(right)}")
    print(f"{len(answers)} answers, at {(time.monotonic() - started) / len(answers):.1f} s each")
    for kind in precision:
        for measure, hits in (("precision", precision[kind]), ("recall", recall[kind])):
            show(
                f"{kind}, {measure}, of {len(hits)}",
                100 * sum(hits) / max(len(hits), 1),
                TARGET,
                "%",
                at_least=True,
            )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(sys.argv[1] if sys.argv[1:] else "held_out", Path(temporary))
