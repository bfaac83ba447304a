"""The truth `h` of scenario s2: a second model, which says how qualified a person really is."""

from dataclasses import dataclass

from models.frames import Vector
from models.people.columns import Columns
from models.policy.network import Network, logistic
from models.policy.scaling import Scaling


@dataclass(frozen=True)
class Truth:
    network: Network
    scaling: Scaling

    def __call__(self, columns: Columns) -> Vector:
        return logistic(self.logit(columns))

    def logit(self, columns: Columns) -> Vector:
        return self.network.logit(self.scaling.standardise(columns))
