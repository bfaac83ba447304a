"""What every table of a study file has in common."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from models.errors import InputError, suggestion


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool | int | float) else value


FUNCTION = r"\w+(\.\w+)*:\w+"
Text = Annotated[str, Field(min_length=1)]

FileValue = Annotated[Text, BeforeValidator(_as_text)]
"""A value as a data file holds it. The study may write it as a number, a boolean or text."""

FileValues = Annotated[list[FileValue], BeforeValidator(as_list)]


class Section(BaseModel):
    """A TOML table. Values are never coerced, and a misspelt key is never ignored."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict | cls):
            raise ValueError("should be a table of keys and values")
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggestion(key, cls.model_fields)}")
        return table

    @classmethod
    def read(cls, table: dict[str, Any], source: str) -> Self:
        """Validate a table, and name each fault's place under its `source`."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            # Pydantic's own message repeats the input, which may hold a misplaced key.
            raise InputError("\n".join(_describe(it, source) for it in error.errors())) from None

    @property
    def fingerprint(self) -> dict[str, Any]:
        return self.model_dump()


def _describe(problem: ErrorDetails, source: str) -> str:
    reason = "this key is required" if problem["type"] == "missing" else problem["msg"]
    if problem["type"] in ("int_type", "float_type", "bool_type") and isinstance(problem["input"], str):
        reason += ", written without quotes"
    reason = reason.removeprefix("Value error, ").removeprefix("Input ")
    return ": ".join(filter(None, [source, ".".join(map(str, problem["loc"])), reason]))
