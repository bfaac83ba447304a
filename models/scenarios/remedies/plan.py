"""The remedies that a study asks for in one setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from models.policy.user.user_model import UserModel
from models.study.impact import Remedies


@dataclass(frozen=True)
class RemedyPlan:
    keys: Remedies
    verify: Sequence[str] | None = None
    ignore: Sequence[str] | None = None
    challengers: Mapping[str, UserModel] = field(default_factory=dict)
    told: Sequence[str] = ()
    """The advisors that hear the policy's decision."""

    @property
    def fingerprint(self) -> list[Any]:
        challengers = {name: model.fingerprint for name, model in self.challengers.items()}
        return [self.keys.model_dump(), self.verify, self.ignore, challengers, self.told]
