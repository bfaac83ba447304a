"""The truth `h` of scenario s2: a second model, which says how qualified a person really is."""

from dataclasses import dataclass

from models.frames import Matrix
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.population import Population


@dataclass(frozen=True)
class Truth:
    network: Network
    scaling: Scaling

    def __call__(self, values: Matrix) -> Matrix:
        return self.network(self.scaling.standardise(values))

    def logit(self, values: Matrix) -> Matrix:
        return self.network.logit(self.scaling.standardise(values))

    def seen(self, people: Population) -> Matrix:
        """Fill and cap stored values, as they were in training. A move is not capped again."""
        return self.scaling.cap(self.scaling.fill(people.values))
