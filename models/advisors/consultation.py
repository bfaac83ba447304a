"""Plans which agents ask which advisor, and asks for the replies that are not stored yet."""

from collections.abc import Sequence
from dataclasses import dataclass

from models.advisors.advice import response_format
from models.advisors.calls import Reply, ReplyStore, Request, Shortfall
from models.advisors.prompt import profiles, system_prompt
from models.frames import Frames
from models.progress import Progress
from models.study.advisor import Advisor
from models.study.setting import Setting


@dataclass(frozen=True)
class Consultation:
    """One advisor's calls in one setting."""

    setting: str
    responder: str
    advisor: Advisor
    calls: list[tuple[str, Request]]
    """Each request with the id of its agent."""

    withheld: str | None
    """Why nothing may be sent. Stored replies are still used."""


def plan(responder: str, advisor: Advisor, setting: Setting, tables: Frames) -> Consultation:
    system, features = system_prompt(setting), tuple(sorted(setting.features))
    parameters = {"temperature": advisor.temperature, "response_format": response_format(features)}
    agents = tables["agents"].sort("agent_number")[: advisor.agents]
    texts = profiles(setting, {**tables, "agents": agents})
    calls = [
        (agent_id, Request(advisor.endpoint, advisor.model, system, profile, parameters, repeat, features))
        for agent_id, profile in zip(agents["agent_id"], texts, strict=True)
        for repeat in range(1, advisor.repeats + 1)
    ]
    name, origin = tables["settings"].select("setting", "data_origin").row(0)
    return Consultation(name, responder, advisor, calls, _withheld(advisor, setting, origin))


def unanswered(consultations: Sequence[Consultation], store: ReplyStore) -> list[Request]:
    """The requests that may be sent and have no stored reply. Identical ones count once."""
    allowed = [consultation for consultation in consultations if not consultation.withheld]
    requests = {request.key: request for consultation in allowed for _, request in consultation.calls}
    stored = store.replies(requests)
    return [request for key, request in requests.items() if key not in stored]


def consult(
    consultations: Sequence[Consultation], store: ReplyStore, progress: Progress, offline: bool
) -> Shortfall:
    """Ask one advisor about every setting in which it has something left to answer."""
    requests = unanswered(consultations, store)
    if not requests:
        return Shortfall()
    advisor = consultations[0].advisor
    with progress.task(f"Asking {consultations[0].responder}", len(requests)) as task:

        def keep(request: Request, reply: Reply) -> None:
            store.keep(request, reply)
            task.advance()

        if advisor.embedded:
            from models.advisors.embedded.model import ask_embedded

            return ask_embedded(requests, keep, offline, progress)

        from models.advisors.endpoint.asking import ask_endpoint

        return ask_endpoint(advisor, requests, keep)


def _withheld(advisor: Advisor, setting: Setting, origin: str) -> str | None:
    if advisor.is_remote and origin == "synthetic" and not advisor.allow_synthetic:
        return "the agents are synthetic. To pay for that, set allow_synthetic = true on the advisor"
    if advisor.is_remote and not setting.allow_remote:
        return "your data would leave this machine. To allow that, set allow_remote = true on the setting"
    return None
