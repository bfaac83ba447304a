"""The calls that one model is to answer in one setting, and which of them still need a reply."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from models.advisors.calls import Reply, Request
from models.advisors.reply_store import ReplyStore, batched_keys
from models.study.advisor import Advisor


@dataclass(frozen=True)
class Call:
    agent_id: str
    request: Request
    shown_group: str | None = None
    """In an audit, the group that the profile was changed to."""

    is_further: bool = False
    """Whether the agent asks only so that the advice can be carried to the population."""

    repeat: int = 1
    round: int = 1

    @property
    def thread(self) -> tuple[str, int, str | None]:
        """What is the same in every round of one conversation."""
        return self.agent_id, self.repeat, self.shown_group


@dataclass(frozen=True)
class Consultation:
    """An advisor's calls in one setting, or those of its reader."""

    setting: str
    responder: str
    advisor: Advisor
    calls: list[Call]
    withheld: str | None = None
    """Why nothing may be sent. Stored replies are still used."""

    given: dict[str, Reply] = field(default_factory=dict)
    """Replies that came from a file rather than from asking."""

    is_reading: bool = False
    later: Callable[[str], Iterable[Request]] = lambda _: ()
    """Lists all that may yet follow from replies that are missing, if each were this text."""

    @property
    def title(self) -> str:
        return f"the reader of {self.responder}" if self.is_reading else self.responder

    @cached_property
    def requests(self) -> dict[str, Request]:
        """By key. Agents with the same profile share one."""
        return {call.request.key: call.request for call in self.calls}

    def replies(self, store: ReplyStore) -> dict[str, Reply]:
        return self.given or store.replies(list(self.requests))

    def without(self, keys: Collection[str]) -> Self:
        return replace(self, calls=[call for call in self.calls if call.request.key not in keys])


def unanswered(consultations: Sequence[Consultation], store: ReplyStore) -> list[Request]:
    """List one model's distinct requests that may be sent, have no reply and wait in no batch."""
    advisor = consultations[0].advisor
    covered = batched_keys(store, advisor.endpoint, advisor.model)
    requests: dict[str, Request] = {}
    for consultation in consultations:
        if not consultation.withheld:
            covered |= consultation.replies(store).keys()
            requests |= consultation.requests
    return [request for key, request in requests.items() if key not in covered]
