"""Scores with a binned points card: each input's bin earns points, and the score is their sum."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.errors import InputError, listing, suggestion
from models.frames import Matrix
from models.people.columns import Columns
from models.policy.scaling import Scaling
from models.policy.scorer import Usage, UserScorer
from models.policy.user import card_bins
from models.policy.user.card_bins import CardRow
from models.policy.user.card_input import CardInput
from models.policy.user.user_file import FileColumn, UserFile
from models.spelling import canonical, column_key, is_summary
from models.study.policy import PolicyKeys


class PointsScorer(UserScorer):
    def __init__(
        self,
        policy: PolicyKeys,
        card: Sequence[CardRow],
        file: UserFile,
        usage: Usage,
        scaling: Scaling,
        keeps_gaps: bool,
    ) -> None:
        self._base = 0.0
        by_input: dict[str, tuple[FileColumn, list[CardRow]]] = {}
        for row in card:
            named = next((it for it in file.columns if it.name == row.input), None)
            if column := named or file.find(row.input):
                by_input.setdefault(column.feature["feature"], (column, []))[1].append(row)
            elif column_key(row.input) in card_bins.BASE:
                self._base += 0 if is_summary(row.bin) else row.points
            elif not is_summary(row.input):
                names = [it.name for it in file.columns]
                raise InputError(
                    f"{row.place}: {row.input!r} is not an input. {suggestion(row.input, names)}"
                )
        neutral = _neutral_points(card)
        self._inputs = {name: CardInput(policy, *it, neutral) for name, it in by_input.items()}
        super().__init__(policy, usage, scaling, keeps_gaps)

    def use(self, usage: Usage) -> None:
        for name, each in self._inputs.items():
            each.read_codes_as(*usage.forms.get(name, ()))
        super().use(usage)

    def own_scores(self, values: Columns) -> Matrix:
        values = self.filled(values)
        return sum((each.points(values) for each in self._inputs.values()), np.full(len(values), self._base))

    def takes_new_text(self, feature: str) -> bool:
        return True

    def questions(self, values: Columns) -> list[str]:
        open_ones = {it.name: ways for it in self._inputs.values() if len(ways := it.readings(values)) > 1}
        if not open_ones:
            return []
        places = {"numbers": "the range that holds it", "missing": "`missing`", "special": "`special`"}
        ways = [way for way in places if any(way in it for it in open_ones.values())]
        choices = " or ".join(f'gap_codes = "{way}" for the points of {places[way]}' for way in ways)
        return [
            f"a gap code of {listing(open_ones, 3)} has no row of its own, and fits several. Set {choices}"
        ]

    def settle_codes(self, values: Columns, file_scores: Matrix) -> None:
        """Read each input's gap codes in the way that comes nearest to the file's own scores."""
        is_given = ~np.isnan(file_scores)
        values, file_scores = values.take(is_given), file_scores[is_given]

        def distance(usage: Usage) -> float:
            self.use(usage)
            return float(np.abs(self.own_scores(values) - file_scores).sum())

        # One way for all inputs comes first, since the same people tend to have a code in each.
        ways = {name: found for name, it in self._inputs.items() if (found := it.readings(values, True))}
        alike = [Usage({name: (way,) for name in ways if way in ways[name]}) for way in card_bins.READINGS]
        best = min([Usage(), *alike], key=distance)
        for name in ways:
            others = [replace(best, forms={**best.forms, name: (way,)}) for way in ways[name]]
            best = min([best, *others], key=distance)
        self.use(best)

    def doubts(self, values: Columns) -> list[str]:
        return [doubt for each in self._inputs.values() for doubt in each.doubts(values)]

    def require_bins(self, values: Columns) -> None:
        """Refuse a card that has no bin for one of these unmoved values."""
        for each in self._inputs.values():
            each.require_bins(values)

    def rounded_edges_behind(self, values: Columns, file_scores: Matrix, slack: Matrix) -> str | None:
        """Say which edges these people lie at, if the bins across those would explain all their scores."""
        gaps = file_scores - self.own_scores(values)
        across = {each: each.across_edges(values) for each in self._inputs.values()}
        least, most = (sum(pick(it, 0) for it in across.values()) for pick in (np.minimum, np.maximum))
        if not ((least - slack <= gaps) & (gaps <= most + slack)).all():
            return None
        alone = [each for each, it in across.items() if (np.abs(it - gaps) <= slack).any()]
        named = alone or [each for each, it in across.items() if it.any()]
        return " or ".join(f"within {it.rounding:g} of a printed edge of {it.name!r}" for it in named)


def _neutral_points(card: Sequence[CardRow]) -> float | None:
    """Find the points of unused `Special` and `Missing` rows, which optbinning adds to every input."""
    spare = [row.points for row in card if canonical(row.bin) in ("special", "missing")]
    inputs = {row.input for row in card if canonical(row.bin) == "special"}
    points, count = Counter(spare).most_common(1)[0] if spare else (None, 0)
    return points if len(inputs) > 1 and count > 1 else None
