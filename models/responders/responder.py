"""What every responder is, and what the views need to know about each kind."""

from collections.abc import Callable
from dataclasses import dataclass

from models.frames import Matrix
from models.responders.game import Game


@dataclass(frozen=True)
class Kind:
    """The columns of the `responders` table."""

    responder_kind: str
    kind_number: int
    has_repeats: bool = False
    may_lack_agents: bool = False
    has_calls: bool = False


THEORY = Kind("theory", 1)
PUBLISHED = Kind("published", 2)
ADVISOR = Kind("llm", 3, has_repeats=True, may_lack_agents=True, has_calls=True)
FUNCTION = Kind("function", 4)


@dataclass(frozen=True)
class Responder:
    """One who can answer for any agent at once. An advisor cannot, and its efforts come from its replies."""

    name: str
    kind: Kind
    respond: Callable[[Game, Matrix], Matrix]
    """Gives an effort for each row of values and each modifiable feature."""
