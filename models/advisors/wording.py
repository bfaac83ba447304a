"""How one advisor is spoken to in one setting: its prompt, the agents' question, and its reader's prompt."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from models.advisors.prompt import describe, system_prompt
from models.advisors.template import Template, TemplateReader
from models.advisors.told import Notice
from models.errors import InputError, suggestion
from models.study.advisor import BUILTIN_QUESTIONS, Advisor, Told
from models.study.input_tables import STATED
from models.study.inputs import Input
from models.study.setting import Setting

OWN_TEMPLATES = {name: f"{name}_v1.jinja" for name in ("question_again", "reader", "reader_embedded")}
VARIABLES = ("goal", "profile", "values", "decision", "reasons", "round")


@dataclass(frozen=True)
class Question:
    """What an agent writes, in the first person."""

    setting: Setting
    first: Template
    again: Template

    def ask(self, profile: Mapping[str, object], notice: Notice | None, round_number: int) -> str:
        """Fill in the question. The profile has a `stated:` value beside each one that is misreported."""
        details = [
            describe(name, self.setting.inputs.get(name, Input()))
            | {"value": value, "stated": profile.get(STATED + name)}
            for name, value in profile.items()
            if not name.startswith(STATED)
        ]
        template = self.first if round_number == 1 else self.again
        text = template.fill(
            goal=self.setting.goal,
            profile=details,
            values=profile,
            decision=notice and notice.decision,
            reasons=notice.reasons if notice else (),
            round=round_number,
        )
        return text.strip()


@dataclass(frozen=True)
class Wording:
    system: str | None
    """Free text has none, as a person sends none."""

    question: Question | None = None
    reader_system: str | None = None
    told: Told = "nothing"
    """How much the first message holds of the policy's decision."""

    @classmethod
    def of(cls, setting: Setting, advisor: Advisor, reader: Advisor, read: TemplateReader) -> Self:
        """Read and check the templates, so that a mistake in one shows before anything is done."""
        system = None if advisor.is_free_text else system_prompt(setting, advisor.prompt, read)
        reader_system = reader_prompt(setting, reader.embedded) if advisor.is_free_text else None
        if advisor.file or not (advisor.question or advisor.is_free_text):
            return cls(system, None, reader_system, advisor.told)
        first = read(advisor.question or "plain", BUILTIN_QUESTIONS)
        again = first if "round" in first.variables else Template.read("question_again", OWN_TEMPLATES)
        question, told = Question(setting, first, again), advisor.told
        if "reasons" in first.variables:
            told = "reasons"
        elif "decision" in first.variables and told == "nothing":
            told = "decision"
        _require_known_names(first, setting)
        is_only_template = again is first or advisor.rounds == 1
        if (
            told != "nothing"
            and told not in first.variables
            and is_only_template
            and not first.includes_another
        ):
            raise InputError(f'{first.path}: told = "{told}" has no effect, as the question has no `{told}`.')
        return cls(system, question, reader_system, told)


def _require_known_names(question: Template, setting: Setting) -> None:
    inputs = {name.removeprefix(STATED) for name in question.keys_of("values")}
    for names, known in ((question.variables, VARIABLES), (inputs, shown_inputs(setting))):
        for name in sorted(names - {*known}):
            hint = suggestion(name, known)
            raise InputError(f"{question.path}: the prompt cannot be filled in: {name!r} is unknown. {hint}")


def shown_inputs(setting: Setting) -> dict[str, Input]:
    """List what a profile has, by the name that it has there."""
    group = {setting.group.column: Input()} if setting.group.in_prompt else {}
    return group | {
        name: it for name, it in setting.inputs.items() if name not in setting.hidden_from_advisors
    }


def reader_prompt(setting: Setting, is_embedded: bool) -> str:
    template = Template.read("reader_embedded" if is_embedded else "reader", OWN_TEMPLATES)
    return template.fill(goal=setting.goal, inputs=[describe(*it) for it in shown_inputs(setting).items()])
