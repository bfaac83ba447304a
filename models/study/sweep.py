"""A sweep: the seeds, conversions, reaches, causal features and data to repeat a study over."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from models.errors import suggestion
from models.study.inputs import Reach
from models.study.section import Section, Text
from models.study.setting import Setting

AS_STUDIED = "as studied"


def _once_each(values: list[Any]) -> list[Any]:
    if not values or len(set(map(repr, values))) < len(values):
        raise ValueError("should list one value or more, and none twice")
    return values


Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], AfterValidator(_once_each)]
Conversions = Annotated[list[Annotated[float, Field(gt=0)]], AfterValidator(_once_each)]
CausalSets = Annotated[list[Annotated[list[Text], AfterValidator(sorted)]], AfterValidator(_once_each)]
Paths = Annotated[list[Text], AfterValidator(_once_each)]


@dataclass(frozen=True)
class Cell:
    """One setting with one seed, one conversion for each feature and one source of data."""

    base_setting: str
    variant: str
    seed: int
    conversions: dict[str, float]
    data: str | None
    causal: tuple[str, ...] | None = None
    """The features that are causal, if not as the study says."""

    reaches: dict[str, Reach] = field(default_factory=dict)

    @property
    def fingerprint(self) -> str:
        return repr(self)

    @property
    def name(self) -> str:
        """As a setting of the sweep's warehouse."""
        variant = [] if self.variant == AS_STUDIED else [self.variant]
        return ", ".join([self.base_setting, *variant, f"seed={self.seed}"])

    def with_its_data(self, setting: Setting) -> Setting:
        """Give the setting this cell's files. A built-in `allow_remote` is for the public data alone."""
        if not self.data:
            return setting
        is_public = setting.like and not setting.data
        return setting.model_copy(
            update={"data": self.data, "allow_remote": setting.allow_remote and not is_public}
        )

    def vary(self, setting: Setting) -> Setting:
        """Give the setting with this cell's assumptions."""
        return setting.varied(self.conversions, self.reaches, self.causal)


class Sweep(Section):
    seeds: Seeds | None = None
    conversions: dict[Text, dict[Text, Conversions]] = {}
    """By setting, then by feature."""

    reach: dict[Text, dict[Text, Annotated[list[Reach], AfterValidator(_once_each)]]] = {}
    causal: dict[Text, CausalSets] = {}
    data: dict[Text, Paths] = {}

    @field_validator("seeds", mode="before")
    @classmethod
    def _allow_a_count(cls, seeds: Any) -> Any:
        return list(range(seeds)) if type(seeds) is int and 0 < seeds <= 10_000 else seeds

    def require_known(self, settings: Mapping[str, Setting]) -> None:
        for name in [*self.conversions, *self.reach, *self.causal, *self.data]:
            if name not in settings:
                raise ValueError(f"sweep: there is no setting {name!r}. {suggestion(name, settings)}")
            setting, levers = settings[name], settings[name].levers
            for what, varied, known in (
                ("feature", set().union(*self.causal.get(name, ())), setting.features),
                (
                    "lever with a conversion",
                    self.conversions.get(name, ()),
                    [it for it in levers if not levers[it].reach],
                ),
                ("lever with a reach", self.reach.get(name, ()), [it for it in levers if levers[it].reach]),
            ):
                for lever in set(varied) - set(known):
                    raise ValueError(f"sweep: {name} has no {what} {lever!r}. {suggestion(lever, known)}")

    def only(self, settings: Mapping[str, Setting]) -> "Sweep":
        varied: dict[str, dict[str, Any]] = {
            "conversions": self.conversions,
            "reach": self.reach,
            "causal": self.causal,
            "data": self.data,
        }
        kept = {key: {name: by[name] for name in by if name in settings} for key, by in varied.items()}
        return self.model_copy(update=kept)

    def cells(self, setting: str, seed: int) -> Iterator[Cell]:
        """Yield every combination. Those with the same data come together."""
        grid, sources = dict(sorted(self.conversions.get(setting, {}).items())), self.data.get(setting, [])
        names = Counter(Path(source).name for source in sources)
        causal_sets: list[Any] = [*map(tuple, self.causal.get(setting, ()))] or [None]
        reach = dict(sorted(self.reach.get(setting, {}).items()))
        grids = product(*grid.values()), product(*reach.values())
        for source, values, distances, causal, each in product(
            sources or [""], *grids, causal_sets, self.seeds or [seed]
        ):
            conversions, reaches = (
                dict(zip(grid, values, strict=True)),
                dict(zip(reach, distances, strict=True)),
            )
            words = [f"{feature}={value:.15g}" for feature, value in conversions.items()]
            words += [f"{lever} {distance}" for lever, distance in reaches.items()]
            words += [] if causal is None else [f"causal={'+'.join(causal) or 'none'}"]
            if source:
                words.insert(0, f"data={Path(source).name if names[Path(source).name] == 1 else source}")
            yield Cell(
                setting, ", ".join(words) or AS_STUDIED, each, conversions, source or None, causal, reaches
            )
