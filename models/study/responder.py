"""A response rule that the user brings, to stand beside theory and the advisors."""

from pydantic import Field

from models.study.section import FUNCTION, Section, Text


class Rule(Section):
    function: Text = Field(pattern=f"^{FUNCTION}$")
    folder: Text = "."
    settings: list[Text] | None = None
    """Where it responds. By default that is in every setting."""
