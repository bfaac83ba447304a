"""Writes one advisor's requests in one setting: a first question, a later one, and a request to read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from models.advisors.audience import Audience
from models.advisors.calls import FormatName, Request
from models.advisors.prompt import reach_lines
from models.advisors.reading import reading_schema
from models.advisors.reply_format import FORMATS, ReplyFormat, advised_levers
from models.advisors.template import as_json
from models.advisors.told import Notice
from models.advisors.wording import Wording, shown_inputs
from models.study.advisor import Advisor

Profile = dict[str, object]


@dataclass(frozen=True)
class Messages:
    audience: Audience
    advisor: Advisor
    reader: Advisor
    wording: Wording
    form: ReplyFormat

    def asking(
        self, row: int, profile: Profile, notice: Notice | None, repeat: int, history: tuple[str, ...] = ()
    ) -> Request:
        shown, question, advisor = self.form.shown(profile), self.wording.question, self.advisor
        reach = self._reaches[row : row + 1]
        if question:
            lines = [question.ask(shown, notice, len(history) // 2 + 1), *reach]
        else:
            lines = [as_json(shown), *reach, *([str(notice)] if notice else [])]
        asked = advisor.endpoint, advisor.model, self.system, "\n".join(lines), self._parameters, repeat
        return Request(*asked, self._levers, advisor.epoch, history=history, **self._context(shown))

    def collected(self, agent_id: str, profile: Profile, repeat: int) -> Request:
        """Stand for the question that collected advice answers, so that it is judged like any other."""
        asked = self.advisor.endpoint, self.advisor.model, "", agent_id
        return Request(*asked, {}, repeat, self._levers, **self._context(profile))

    def reading(self, profile: Profile, answer: str) -> Request:
        """Ask the reader. It has no temperature, since a reading should not be a matter of chance."""
        reader, inputs = self.reader, tuple(shown_inputs(self.audience.setting))
        hidden = self.audience.setting.hidden_from_advisors | {self.audience.setting.group.column}
        shown = {name: it for name, it in profile.items() if name in inputs or name not in hidden}
        user = f"Profile: {as_json(FORMATS[FormatName.TEXT].shown(shown))}\nAnswer: {as_json(answer)}"
        parameters = reader.parameters | {"temperature": 0.0, "response_format": reading_schema(inputs)}
        asked = reader.endpoint, reader.model, self.wording.reader_system, user, parameters, 1
        context = self._context(shown) | {"format": FormatName.READING, "drivers": self.audience.drivers}
        return Request(*asked, inputs, reader.epoch, answer=answer, **context)

    @cached_property
    def system(self) -> str | None:
        if self.advisor.file or self.wording.system is None:
            return None
        return self.wording.system + "".join(
            f"\n{name} may become one of {as_json(to)}, or null to stay as it is."
            for name, to in self.audience.switches.items()
            if name in self._levers
        )

    def _context(self, profile: Profile) -> dict[str, Any]:
        audience = self.audience
        levers = {"levels": audience.levels, "switches": tuple(audience.switches)}
        return levers | {"format": self.form.name, "profile": audience.as_stated(profile)}

    @cached_property
    def _levers(self) -> tuple[str, ...]:
        return advised_levers(self.audience.setting, self.form)

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        choices = self.audience.levels | self.audience.switches
        schema = self.form.schema({name: words for name, words in choices.items() if name in self._levers})
        return self.advisor.parameters | ({"response_format": schema} if schema else {})

    @cached_property
    def _reaches(self) -> list[str]:
        """Each agent's reach, from their original values. A person who asks freely does not spell it out."""
        audience = self.audience
        if self.system is None:
            return []
        return reach_lines(audience.setting, audience.levers.listed, audience.agents)
