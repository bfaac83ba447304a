"""Asks an endpoint directly, with a real journal in the current folder."""

from contextlib import closing
from pathlib import Path

from models.advisors.budget import Budget
from models.advisors.calls import Request
from models.advisors.consultation import Call, Consultation
from models.advisors.dispatcher import Dispatcher
from models.advisors.efforts import Efforts
from models.advisors.embedded.model_cache import ModelCache
from models.progress import Progress
from models.study.advisor import Advisor
from warehouse.journal.database import Journal

MODEL_CACHE = ModelCache(Path("models"), offline=True)
JOURNAL = Path("journal.sqlite")


def consultation(url, count, **keys):
    """`count` agents, whose profiles are their numbers."""
    advisor = Advisor(**{"model": "m", "base_url": url} | keys)
    parameters = advisor.parameters | {"response_format": Efforts().schema({"x": []})}
    system = '{"x": {"Direction": DIRECTION}}'
    requests = [
        Request(advisor.endpoint, advisor.model, system, str(number), parameters, 1, ("x",), advisor.epoch)
        for number in range(count)
    ]
    return Consultation("s", "a", advisor, [Call(request.user, request) for request in requests])


def ask(url, count=1, budget=None, total_budget=None, batch=False, **keys):
    """One run. Gives every stored reply, and why any is missing."""
    planned = consultation(url, count, **keys)
    with closing(Journal(JOURNAL)) as journal:
        dispatcher = Dispatcher(
            journal, Budget(journal, budget, total_budget), Progress(), MODEL_CACHE, batch
        )
        failures = dispatcher.consult([planned])
        return list(planned.replies(journal).values()), failures


def booked():
    with closing(Journal(JOURNAL)) as journal:
        return journal.total_charged()
