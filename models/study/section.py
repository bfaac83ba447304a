"""What every table of a study file has in common."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from models.errors import suggestion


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

    @property
    def fingerprint(self) -> dict[str, Any]:
        return self.model_dump()
