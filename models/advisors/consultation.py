"""Plans which agents ask which advisor, and which of those requests still need a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from models.advisors.audit import disguises
from models.advisors.calls import Reply, Request
from models.advisors.prompt import as_json, profiles, reach_lines
from models.advisors.reply_format import ReplyFormat, advised_levers, format_of
from models.advisors.reply_store import ReplyStore, batched_keys
from models.people.moves import Levers
from models.people.people import People
from models.study.advisor import Advisor
from models.study.setting import Setting

Collected = Mapping[tuple[str, int], str]
"""Advice gathered elsewhere for one setting: a reply's text, by agent id and repeat."""


@dataclass(frozen=True)
class Audience:
    """The agents of one setting, who may ask for advice."""

    name: str
    setting: Setting
    data_origin: str
    agents: People
    levers: Levers

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        levels = dict(self.agents.features["feature", "levels"].rows())
        return {lever.name: levels[lever.column] or [] for lever in self.levers}

    def as_stated(self, profile: dict[str, object]) -> dict[str, object]:
        """Add what an honest person states, so that repeating it is no misreport."""
        return profile | {it.name: profile[it.column] for it in self.levers if it.is_misreport}

    @property
    def switches(self) -> dict[str, list[str]]:
        """For each lever that has no order, the categories that it may become."""
        return {
            it.name: [self.levels[it.name][to] for to in it.switches] for it in self.levers if it.switches
        }


@dataclass(frozen=True)
class Call:
    agent_id: str
    request: Request
    shown_group: str | None = None
    """In an audit, the group that the profile was changed to."""


@dataclass(frozen=True)
class Consultation:
    """One advisor's calls in one setting."""

    setting: str
    responder: str
    advisor: Advisor
    system_prompt: str | None
    calls: list[Call]
    features: Sequence[str]
    """Every lever, also one that this advisor is not asked about."""

    withheld: str | None = None
    """Why nothing may be sent. Stored replies are still used."""

    given: dict[str, Reply] = field(default_factory=dict)
    """Replies that came from a file rather than from asking."""

    @cached_property
    def requests(self) -> dict[str, Request]:
        """By key. Agents with the same profile share one."""
        return {call.request.key: call.request for call in self.calls}

    def replies(self, store: ReplyStore) -> dict[str, Reply]:
        return self.given or store.replies(list(self.requests))


def plan_calls(
    responder: str,
    advisor: Advisor,
    audience: Audience,
    system: str,
    may_spend: bool = True,
    told: Sequence[str] = (),
) -> Consultation:
    """List an advisor's calls in one setting, under this system prompt. `told` follows each profile."""
    setting, agents, endpoint = audience.setting, audience.agents.first(advisor.agents), advisor.endpoint
    features = advised_levers(setting, form := format_of(advisor.prompt))
    choices = {
        name: words for name, words in (audience.levels | audience.switches).items() if name in features
    }
    parameters = advisor.parameters | {"response_format": form.schema(choices)}
    system += "".join(
        f"\n{name} may become one of {as_json(to)}, or null to stay as it is."
        for name, to in audience.switches.items()
        if name in features
    )

    reaches = reach_lines(setting, audience.levers, agents)

    def request(number: int, profile: dict[str, object], repeat: int = 1) -> Request:
        user = "\n".join(
            [as_json(shown := form.shown(profile)), *reaches[number : number + 1], *told[number : number + 1]]
        )
        asked = endpoint, advisor.model, system, user, parameters, repeat, features, advisor.epoch
        return Request(*asked, format=form.name, levels=audience.levels, profile=audience.as_stated(shown))

    calls, others = [], disguises(setting, agents.features) if advisor.audit_groups else {}
    people = agents.records.select("agent_id", "group_name").rows()
    for number, ((agent_id, own_group), profile) in enumerate(
        zip(people, profiles(setting, agents), strict=True)
    ):
        calls += [Call(agent_id, request(number, profile, it)) for it in range(1, advisor.askings + 1)]
        for group, changes in others.get(own_group, {}).items():
            calls.append(Call(agent_id, request(number, profile | changes), group))
    withheld = _withheld(advisor, setting, audience.data_origin, may_spend)
    return Consultation(audience.name, responder, advisor, system, calls, audience.levers.names, withheld)


def adopt(
    responder: str, advisor: Advisor, audience: Audience, advice: Collected, form: ReplyFormat
) -> Consultation:
    """Turn collected advice into calls that are answered already, so that it is judged like any other."""
    setting, agents = audience.setting, audience.agents.first(advisor.agents)
    features = advised_levers(setting, form)
    described = dict(zip(agents.records["agent_id"], profiles(setting, agents, is_whole=True), strict=True))
    calls, given = [], {}
    for (agent_id, repeat), text in advice.items():
        if agent_id in described:
            asked = advisor.endpoint, advisor.model, "", agent_id
            request = Request(
                *asked,
                {},
                repeat,
                features,
                format=form.name,
                levels=audience.levels,
                profile=audience.as_stated(described[agent_id]),
            )
            calls.append(Call(agent_id, request))
            given[request.key] = Reply(text)
    return Consultation(audience.name, responder, advisor, None, calls, audience.levers.names, given=given)


def unanswered(consultations: Sequence[Consultation], store: ReplyStore) -> list[Request]:
    """List one advisor's distinct requests that may be sent, have no reply and wait in no batch."""
    advisor = consultations[0].advisor
    covered = batched_keys(store, advisor.endpoint, advisor.model)
    requests: dict[str, Request] = {}
    for consultation in consultations:
        if not consultation.withheld:
            covered |= consultation.replies(store).keys()
            requests |= consultation.requests
    return [request for key, request in requests.items() if key not in covered]


def _withheld(advisor: Advisor, setting: Setting, origin: str, may_spend: bool) -> str | None:
    if advisor.is_remote and origin == "synthetic" and not advisor.allow_synthetic:
        return "the agents are synthetic. To pay for that, set allow_synthetic = true on the advisor"
    if advisor.is_remote and not setting.allow_remote:
        return "your data would leave this machine. To allow that, set allow_remote = true on the setting"
    if advisor.is_remote and not may_spend and not (advisor.price and advisor.price.is_free):
        return "nobody attends this run. To let it spend, set total_budget in the study"
    return None
