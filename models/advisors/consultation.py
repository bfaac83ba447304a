"""Plans which agents ask which advisor, and which of those requests still need a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from models.advisors.advice import response_format
from models.advisors.calls import Reply, Request
from models.advisors.memory import Memory, pending_keys
from models.advisors.prompt import profiles, system_prompt
from models.frames import Frames
from models.study.advisor import Advisor
from models.study.setting import Setting

Collected = Mapping[tuple[str, int], str]
"""Advice gathered elsewhere for one setting: a reply's text, by agent id and repeat."""


@dataclass(frozen=True)
class Consultation:
    """One advisor's calls in one setting."""

    setting: str
    responder: str
    advisor: Advisor
    system_prompt: str | None
    calls: list[tuple[str, Request]]
    """Each request with the id of its agent."""

    withheld: str | None = None
    """Why nothing may be sent. Stored replies are still used."""

    given: dict[str, Reply] = field(default_factory=dict)
    """Replies that came from a file rather than from asking."""

    def replies(self, memory: Memory) -> dict[str, Reply]:
        return self.given or memory.replies([request.key for _, request in self.calls])


def plan(
    responder: str, advisor: Advisor, setting: Setting, tables: Frames, may_spend: bool = True
) -> Consultation:
    system, features = system_prompt(setting, advisor.prompt), tuple(sorted(setting.features))
    parameters = advisor.parameters | {"response_format": response_format(features)}
    agents = tables["agents"].sort("agent_number")[: advisor.agents]
    texts = profiles(setting, {**tables, "agents": agents})
    endpoint, epoch = advisor.endpoint, advisor.epoch
    calls = [
        (agent_id, Request(endpoint, advisor.model, system, profile, parameters, repeat, features, epoch))
        for agent_id, profile in zip(agents["agent_id"], texts, strict=True)
        for repeat in range(1, advisor.repeats + 1)
    ]
    name, origin = tables["settings"].select("setting", "data_origin").row(0)
    return Consultation(
        name, responder, advisor, system, calls, _withheld(advisor, setting, origin, may_spend)
    )


def adopt(
    responder: str, advisor: Advisor, setting: Setting, tables: Frames, advice: Collected
) -> Consultation:
    """Collected advice as calls that are answered already, so that it is judged like any other."""
    features = tuple(sorted(setting.features))
    agents = set(tables["agents"].sort("agent_number")[: advisor.agents]["agent_id"])
    calls, given = [], {}
    for (agent_id, repeat), text in advice.items():
        if agent_id in agents:
            request = Request(advisor.endpoint, advisor.model, "", agent_id, {}, repeat, features)
            calls.append((agent_id, request))
            given[request.key] = Reply(text)
    return Consultation(tables["settings"]["setting"].item(), responder, advisor, None, calls, given=given)


def unanswered(consultations: Sequence[Consultation], memory: Memory) -> list[Request]:
    """One advisor's distinct requests that may be sent, have no reply and wait in no batch."""
    advisor = consultations[0].advisor
    covered = pending_keys(memory, advisor.endpoint, advisor.model)
    requests: dict[str, Request] = {}
    for consultation in consultations:
        if not consultation.withheld:
            covered |= consultation.replies(memory).keys()
            requests |= {request.key: request for _, request in consultation.calls}
    return [request for key, request in requests.items() if key not in covered]


def _withheld(advisor: Advisor, setting: Setting, origin: str, may_spend: bool) -> str | None:
    if advisor.is_remote and origin == "synthetic" and not advisor.allow_synthetic:
        return "the agents are synthetic. To pay for that, set allow_synthetic = true on the advisor"
    if advisor.is_remote and not setting.allow_remote:
        return "your data would leave this machine. To allow that, set allow_remote = true on the setting"
    if advisor.is_remote and not may_spend and not (advisor.price and advisor.price.is_free):
        return "nobody attends this run. To let it spend, set total_budget in the study"
    return None
