"""The study's keys for impact and remedies: who follows advice, other groups to compare, and what to try."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from models.study.section import Section, Text, as_list

USUAL_ADOPTION, DECLINED_ODDS = 0.3, 2.0
BUILTIN_REMEDY = re.compile(r"(current|stricter|causal_only|retrained)$|(verified|ignored):")

Share = Annotated[float, Field(ge=0, le=1)]
Adoptions = Annotated[list[Share], BeforeValidator(as_list), Field(max_length=20)]
Names = Annotated[list[Text], BeforeValidator(as_list), AfterValidator(lambda names: [*dict.fromkeys(names)])]


class OtherGroup(Section):
    """A further attribute whose groups are compared in `adverse_impact`. No policy or advisor sees it."""

    column: Text | None = None
    above: float | None = None


class Remedies(Section):
    adoption: Share = USUAL_ADOPTION
    rounds: int = Field(default=5, ge=0, le=20)
    same_volume: bool = True
    """If not, every remedy keeps today's threshold."""

    against: Names | None = Field(default=None, min_length=1)
    """By default, the responder that the verdict is about, and theory."""


class Verification(Section):
    catch: Share = 1
    """The share of the moves in a lever that it finds."""

    cost: float = Field(default=0, ge=0)
    """For each application that would otherwise be accepted."""


def _allow_names(levers: Any) -> Any:
    is_listed = not isinstance(levers, dict) and all(isinstance(it, str) for it in as_list(levers))
    return {name: {} for name in as_list(levers)} if is_listed else levers


Verifications = Annotated[dict[Text, Verification], BeforeValidator(_allow_names)]


def _allow_true_or_false(remedies: Any) -> Any:
    return {} if remedies is True else None if remedies is False else remedies


RemediesOrNone = Annotated[Remedies | None, BeforeValidator(_allow_true_or_false)]
