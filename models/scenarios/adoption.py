"""Who follows a responder, and how many of them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from models.errors import InputError, suggestion
from models.frames import Mask, Matrix
from models.people.people import People
from models.study.impact import DECLINED_ODDS, USUAL_ADOPTION
from models.study.setting import GROUP, Setting

MOST_PEOPLE = 20_000


@dataclass(frozen=True)
class Adoption:
    shares: Sequence[float] = ()
    adopters: str = "rejected"
    factors: Mapping[str, float] = field(default_factory=dict)
    """By group."""

    population: int = MOST_PEOPLE
    declined_odds: float = DECLINED_ODDS

    @classmethod
    def of(cls, setting: Setting) -> Self:
        size = setting.population or MOST_PEOPLE
        return cls(setting.adoption, setting.adopters, setting.adoption_by_group, size, setting.declined_odds)

    @property
    def fingerprint(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def of_verdict(self) -> float | None:
        """The adoption that the verdict goes by: the nearest to the usual one, and the lower of two."""
        shares = sorted(float(it) for it in self.shares if it)
        return min(shares, key=lambda share: round(abs(share - USUAL_ADOPTION), 9), default=None)

    def would_adopt(self, is_accepted: Mask) -> Mask:
        return ~is_accepted | (self.adopters == "all")

    def factor_of(self, people: People) -> Matrix:
        groups = people.features.filter(feature=GROUP)["levels"].item().to_list()
        for name in self.factors.keys() - set(groups):
            raise InputError(f"adoption_by_group: there is no group {name!r}. {suggestion(name, groups)}")
        factors = {name: float(self.factors.get(name, 1)) for name in groups}
        return people.records["group_name"].replace_strict(factors, return_dtype=pl.Float64).to_numpy()

    def share_of(self, people: People, adoption: float) -> Matrix:
        """Give the weight with which each person would count as moved."""
        return np.minimum(adoption * self.factor_of(people), 1)
