"""What a run gives back: its results, or a dry run's estimate."""

import html
from collections.abc import Mapping, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from counterplay.api.child import Child, ask
from counterplay.api.exceptions import RunError
from counterplay.api.what_if import Sandboxes, WhatIf

if TYPE_CHECKING:
    import altair
    import polars

CHARTS = (
    "impact",
    "curve",
    "weak_spots",
    "remedies",
    "retraining",
    "estimates",
    "told",
    "rounds",
    "efforts",
    "distributions",
    "disparities",
    "gains",
    "history",
    "trend",
    "bunching",
)


@dataclass(frozen=True)
class Estimate:
    """The most that a run would ask, and what it would pay. A cost is None if a price is unknown."""

    calls: int
    least_usd: float | None
    most_usd: float | None
    text: str = field(repr=False)
    """All that the command line prints, with one whole prompt."""


class Results:
    """A home's published warehouse. It is read as it is at each call, so a later run there shows too."""

    def __init__(self, home: Path, summary: Sequence[str], sandboxes: Sandboxes) -> None:
        """Use `counterplay.run` or `counterplay.open` to get one."""
        self._home, self._summary, self._sandboxes = home, summary, sandboxes

    @property
    def home(self) -> Path:
        return self._home

    @property
    def report(self) -> Path:
        """The report, an HTML file."""
        return self._home / "report.html"

    @property
    def verdicts(self) -> "polars.DataFrame":
        """Each setting's verdict, and the policy that is recommended with its price."""
        return self.sql("from verdicts")

    @property
    def checks(self) -> "polars.DataFrame":
        """Every check on what is published, with the failed ones first."""
        return self.sql("from quality_checks")

    @property
    def charts(self) -> tuple[str, ...]:
        """The names that `chart` takes."""
        return CHARTS

    def sql(self, query: str) -> "polars.DataFrame":
        """Run one query that reads."""
        return _query(self._home, query, of_sweep=False)

    def what_if(
        self,
        setting: str,
        *,
        threshold: float | None = None,
        adoption: float | Sequence[float] | None = None,
        causal: Sequence[str] | None = None,
        reach: Mapping[str, Mapping[str, float | str]] | None = None,
        rules: Mapping[str, str | None] | None = None,
        money: Mapping[str, float | str] | None = None,
        remedies: bool = True,
    ) -> WhatIf:
        """Give a setting's views under other assumptions. Nothing is published, and no advisor is asked.

        `causal` lists all the features that are. `reach`, `rules` and `money` are laid over the study's, and
        a rule of None is removed. With `remedies=False`, the study's remedies are not tried again.
        """
        changes: dict[str, object] = {"threshold": threshold, "adoption": adoption, "causal": causal}
        changes |= {"reach": reach, "rules": rules, "money": money, "remedies": None if remedies else False}
        given = deepcopy({name: it for name, it in changes.items() if it is not None})
        self._sandboxes.ask(setting, given)
        return WhatIf(setting, given, self._sandboxes)

    def chart(
        self,
        name: str,
        *,
        settings: str | Sequence[str] | None = None,
        responders: str | Sequence[str] | None = None,
        labels: Mapping[str, str] | None = None,
        width: int | None = None,
        height: int | None = None,
    ) -> "altair.VConcatChart":
        """Draw one of the report's figures, with its warnings. Save it with `.save("name.pdf")`, SVG or PNG.

        `labels` renames settings and responders. The size is that of each panel, in pixels.
        """
        import altair

        chosen = {
            "settings": _listed(settings),
            "responders": _listed(responders),
            "labels": dict(labels or {}),
        }
        spec = ask("draw", home=self._home, name=name, width=width, height=height, **chosen)
        return altair.VConcatChart.from_dict(spec)

    def __repr__(self) -> str:
        return "\n".join([f"Counterplay's results in {self._home}", *(f"- {it}" for it in self._summary)])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{html.escape(line)}</li>" for line in self._summary)
        return f"<p>Counterplay's results in <code>{html.escape(str(self._home))}</code></p><ul>{items}</ul>"


@dataclass(frozen=True)
class SweepResults:
    """The warehouse of a home's sweep. It has every view, with each cell as a setting."""

    home: Path

    @property
    def spread(self) -> "polars.DataFrame":
        """Each metric's range over the seeds."""
        return self.sql("from sweep_spread")

    def sql(self, query: str) -> "polars.DataFrame":
        """Run one query that reads."""
        return _query(self.home, query, of_sweep=True)


class IncompleteAdviceError(RunError):
    """An advisor failed or reached the budget. The rest was published, and is in `results`."""

    results: Results


def _query(home: Path, sql: str, of_sweep: bool) -> "polars.DataFrame":
    import polars

    with closing(Child()) as child:
        return polars.read_parquet(
            Path(child.ask("query", home=home, sql=sql, of_sweep=of_sweep)).read_bytes()
        )


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
