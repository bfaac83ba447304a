"""People's values, as named columns in their own units."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from models.frames import Rows, Vector


@dataclass(frozen=True)
class Columns:
    """Every vector has an entry for each person."""

    values: Mapping[str, Vector]
    """A gap is NaN, and a text is its place among the column's levels."""

    spellings: Mapping[str, Vector] = field(default_factory=dict)
    """For a user's policy, which of the file's spellings each text or gap has. No move changes them."""

    excess: Mapping[str, Vector] = field(default_factory=dict)
    """Where a cap cuts the start of a move and not its end, how much it cuts off."""

    def __getitem__(self, name: str) -> Vector:
        return self.values[name]

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def take(self, rows: Rows) -> Self:
        return type(self)(*({name: it[rows] for name, it in part.items()} for part in self._parts))

    def replacing(self, changes: Mapping[str, Vector | float]) -> Self:
        changed = {name: np.broadcast_to(values, len(self)) for name, values in changes.items()}
        excess = {name: it for name, it in self.excess.items() if name not in changes}
        return type(self)({**self.values, **changed}, self.spellings, excess)

    def borrowing(self, names: Collection[str], other: Self) -> Self:
        """Take these columns from as many other people, with their spellings."""
        pairs = zip(self._parts, other._parts, strict=True)
        return type(self)(*({**own, **{it: lent[it] for it in names if it in lent}} for own, lent in pairs))

    def matrix(self) -> Vector:
        """Give a row for each person, with the columns in their order."""
        return np.column_stack(list(self.values.values()))

    @classmethod
    def concat(cls, groups: Sequence[Self]) -> Self:
        alike = zip(*(group._parts for group in groups), strict=True)
        return cls(
            *({name: np.concatenate([it[name] for it in parts]) for name in parts[0]} for parts in alike)
        )

    @property
    def _parts(self) -> tuple[Mapping[str, Vector], ...]:
        return self.values, self.spellings, self.excess
