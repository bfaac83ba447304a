"""Turns a study that holds frames and models into one that names files, which is all that a run takes."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from counterplay.api.exceptions import InputError

HANDED_OVER = Path(".counterplay", "handed_over")
"""Where in a home the files are while a run lasts."""

SCORE_COLUMN = "counterplay_score"
MODEL_KEYS = ("model", "function", "file")

Place = tuple[str, ...]


class Handover:
    """Writes a study's frames and models to files. Equal contents get equal names, so no work is redone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._data: dict[str, Any] = {}
        self._policies: dict[Place, Any] = {}
        self.models: list[str] = []
        """The pickles that are made here, which need no further trust."""

    @property
    def headers(self) -> dict[str, list[str]]:
        """For each setting whose data is a frame, the names of its columns."""
        return {name: list(map(str, frame.columns)) for name, frame in self._data.items()}

    def write(self, used: Mapping[str, Sequence[str]]) -> None:
        """Write the settings' frames and models. Of a column that is not `used`, only the name is written."""
        frames = {name: _only(used[name], frame) for name, frame in self._data.items()}
        for name, frame in frames.items():
            self._save(frame, ("settings", name, "data"))
        for place, model in self._policies.items():
            self._pickle(model, frames.get(place[1]), place)

    def study(self, study: Mapping[str, Any]) -> Any:
        if isinstance(settings := study.get("settings"), Mapping):
            study = {
                **study,
                "settings": {
                    name: self._setting(it, ("settings", str(name))) for name, it in settings.items()
                },
            }
        return self._plain(study, ())

    def _setting(self, setting: Any, place: Place) -> Any:
        if not isinstance(setting, Mapping):
            return setting
        setting, frame = dict(setting), setting.get("data") if _is_frame(setting.get("data")) else None
        if isinstance(challengers := setting.get("challengers"), Mapping):
            setting["challengers"] = {
                name: self._policy(it, (*place, "challengers", name)) for name, it in challengers.items()
            }
        if (policy := setting.get("policy")) is not None:
            setting["policy"] = self._policy(policy, (*place, "policy"))
            # The model's scores here and now are what `policy_exact` holds the run's to.
            scores = None if frame is None or "score_column" in policy else _scores(setting, policy, frame)
            if scores is not None:
                setting["data"] = _with_scores(frame, scores)
                setting["policy"]["score_column"] = SCORE_COLUMN
        if frame is not None and isinstance(stated := setting.get("format", {}), Mapping):
            setting["format"] = {"missing": [], **stated}  # a frame marks its gaps, so "NA" is a word
        if frame is not None:
            self._data[place[1]] = _with_named_index(setting["data"])
            setting["data"] = self._file((*place, "data"), "frame.parquet")
        return setting

    def _policy(self, policy: Any, place: Place) -> dict[str, Any]:
        if not isinstance(policy, Mapping):
            example = '{"model": model, "threshold": 0.5, "high_is_good": True}'
            raise InputError(f"{'.'.join(place)}: should be a dict such as {example}.")
        if not (key := _model_key(policy)):
            return dict(policy)
        self._policies[place] = policy[key]
        self.models.append(file := str(self._file(place, "model.pkl")))
        return {name: value for name, value in policy.items() if name != key} | {"file": file}

    def _pickle(self, model: Any, frame: Any, place: Place) -> None:
        import cloudpickle

        types = {} if frame is None else _category_types(frame)
        try:
            content = cloudpickle.dumps(
                {"model": model, "frame_types": types, "is_polars": _is_polars(frame)}
            )
        except Exception as error:  # it is the user's object
            raise InputError(
                f"{'.'.join(place)}: cannot be pickled: {type(error).__name__}: {error}"
            ) from error
        self._file(place, "model.pkl").write_bytes(content)

    def _plain(self, value: Any, place: Place) -> Any:
        """Give what TOML could hold."""
        if _is_frame(value):
            return self._save(_with_named_index(value), place)
        if isinstance(value, Mapping):
            return {
                str(key): self._plain(it, (*place, str(key))) for key, it in value.items() if it is not None
            }
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, date):
            return f"{value:%Y-%m-%d}"
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, list | tuple | range):
            return [self._plain(it, (*place, str(number))) for number, it in enumerate(value)]
        if not isinstance(value, str | int | float):
            raise InputError(f"{'.'.join(place)}: a study cannot hold a {type(value).__name__} here.")
        return value

    def _save(self, frame: Any, place: Place) -> str:
        file = self._file(place, "frame.parquet")
        try:
            if _is_polars(frame):
                frame.write_parquet(file)
            else:
                frame.rename(columns=str).to_parquet(file, index=False)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise InputError(f"{'.'.join(place)}: the frame cannot be stored: {error}") from error
        return str(file)

    def _file(self, place: Place, name: str) -> Path:
        folder = self._folder / hashlib.sha256(repr(place).encode()).hexdigest()[:8]
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name


def _is_frame(value: Any) -> bool:
    return any(kind.__name__ == "DataFrame" for kind in type(value).__mro__)


def _is_polars(frame: Any) -> bool:
    return type(frame).__module__.startswith("polars")


def _with_named_index(frame: Any) -> Any:
    """Make a column of each level of a pandas index that has a name."""
    levels = [] if _is_polars(frame) else frame.index.names
    named = [name for name in levels if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def _only(used: Sequence[str], frame: Any) -> Any:
    """Empty the other columns. Their names stay, so that a misspelt column can be told its nearest."""
    unused = [name for name in frame.columns if str(name) not in used]
    if _is_polars(frame):
        return frame.with_columns(**dict.fromkeys(unused))
    return frame.drop(columns=unused).assign(**dict.fromkeys(map(str, unused)))


def _model_key(policy: Mapping[str, Any]) -> str | None:
    return next(
        (key for key in MODEL_KEYS if not isinstance(policy.get(key), str | os.PathLike | None)), None
    )


def _category_types(frame: Any) -> dict[str, Any]:
    if _is_polars(frame):
        frame = frame.select(
            name for name, kind in frame.schema.items() if str(kind).startswith(("Cat", "Enum"))
        ).to_pandas()
    return {str(name): kind for name, kind in frame.dtypes.items() if kind.name == "category"}


def _input_columns(setting: Mapping[str, Any], frame: Any) -> list[str]:
    """List the columns that a function is given, in the frame's order."""
    fixed, group = setting.get("fixed") or {}, setting.get("group") or {}
    tables = [setting.get(key) or {} for key in ("derived", "misreports", "features")]
    tables.append(fixed if isinstance(fixed, Mapping) else dict.fromkeys(fixed))
    inputs = {name: it if isinstance(it, Mapping) else {} for table in tables for name, it in table.items()}
    wanted = {
        column
        for name, keys in inputs.items()
        for column in keys.get("indicators", {name: keys.get("column", name)}).values()
    }
    wanted |= {group.get("column")} if group.get("in_model", True) else set()
    return [name for name in frame.columns if name in wanted]


def _scores(setting: Mapping[str, Any], policy: Mapping[str, Any], frame: Any) -> Any:
    """Score the frame, where it is plain how. A model that fails here says why when the run tries it."""
    import numpy as np

    if not (key := _model_key(policy)):
        return None
    model = policy[key]
    names = policy.get("columns", getattr(model, "feature_names_in_", None))
    with suppress(Exception):
        rows = frame[_input_columns(setting, frame) if names is None else list(names)]
        score = model if "points_to_double_odds" in policy else getattr(model, "predict_proba", model)
        scores = np.asarray(score(rows if _is_polars(rows) else rows.copy()), dtype=float)
        scores = scores[:, 1] if scores.shape == (len(rows), 2) else scores
        return scores if scores.shape == (len(rows),) else None
    return None


def _with_scores(frame: Any, scores: Any) -> Any:
    return (frame.with_columns if _is_polars(frame) else frame.assign)(**{SCORE_COLUMN: scores})
