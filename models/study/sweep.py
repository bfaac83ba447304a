"""A sweep: the seeds, conversions, causal features and data to repeat a study over, and its cells."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from models.errors import suggestion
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

    @property
    def name(self) -> str:
        """As a setting of the sweep's warehouse."""
        variant = [] if self.variant == AS_STUDIED else [self.variant]
        return ", ".join([self.base_setting, *variant, f"seed={self.seed}"])

    def vary(self, setting: Setting) -> Setting:
        """Give the setting with this cell's assumptions."""
        features = {
            name: it.model_copy(
                update={
                    "conversion": self.conversions.get(name, it.conversion),
                    "causal": it.causal if self.causal is None else name in self.causal,
                }
            )
            for name, it in setting.features.items()
        }
        return setting.model_copy(update={"features": features})


class Sweep(Section):
    seeds: Seeds | None = None
    conversions: dict[Text, dict[Text, Conversions]] = {}
    """By setting, then by feature."""

    causal: dict[Text, CausalSets] = {}
    data: dict[Text, Paths] = {}

    @field_validator("seeds", mode="before")
    @classmethod
    def _allow_a_count(cls, seeds: Any) -> Any:
        return list(range(seeds)) if type(seeds) is int and 0 < seeds <= 10_000 else seeds

    def require_known(self, settings: Mapping[str, Setting]) -> None:
        for name in [*self.conversions, *self.causal, *self.data]:
            if name not in settings:
                raise ValueError(f"sweep: there is no setting {name!r}. {suggestion(name, settings)}")
            known = settings[name].features
            for feature in (
                set(self.conversions.get(name, {})).union(*self.causal.get(name, ())) - known.keys()
            ):
                raise ValueError(f"sweep: {name} has no feature {feature!r}. {suggestion(feature, known)}")

    def only(self, settings: Mapping[str, Setting]) -> "Sweep":
        varied: dict[str, dict[str, Any]] = {
            "conversions": self.conversions,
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
        varied = product(sources or [""], product(*grid.values()), causal_sets, self.seeds or [seed])
        for source, values, causal, each in varied:
            conversions = dict(zip(grid, values, strict=True))
            words = [f"{feature}={value:.15g}" for feature, value in conversions.items()]
            words += [] if causal is None else [f"causal={'+'.join(causal) or 'none'}"]
            if source:
                words.insert(0, f"data={Path(source).name if names[Path(source).name] == 1 else source}")
            yield Cell(setting, ", ".join(words) or AS_STUDIED, each, conversions, source or None, causal)
