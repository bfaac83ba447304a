"""The study's keys for money: what an accepted person stands to cost and to earn."""

from typing import Annotated

from pydantic import AfterValidator, Field

from models.study.formula import read_formula
from models.study.section import Section, Text


def _check_amount(amount: float | str) -> float | str:
    if isinstance(amount, str) and read_formula(amount).is_condition:
        raise ValueError("should be an amount, and the formula is a condition")
    return amount


Amount = Annotated[float | str, AfterValidator(_check_amount)]


class MoneyKeys(Section):
    unit: str = Field(default="", max_length=12)
    exposure: Amount
    loss: Amount
    gain: Amount
    applicants_per_year: float | None = Field(default=None, gt=0)

    @property
    def amounts(self) -> dict[Text, float | str]:
        return {"exposure": self.exposure, "loss": self.loss, "gain": self.gain}
