"""The remedies that a study asks for in one setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from models.policy.user.user_model import UserModel
from models.study.impact import Remedies, Verification


@dataclass(frozen=True)
class RemedyPlan:
    keys: Remedies
    verify: Mapping[str, Verification] | None = None
    ignore: Sequence[str] | None = None
    challengers: Mapping[str, UserModel] = field(default_factory=dict)
    told: Sequence[str] = ()
    """The advisors that hear the policy's decision."""

    @property
    def fingerprint(self) -> list[Any]:
        challengers = {name: model.fingerprint for name, model in self.challengers.items()}
        verify = None if self.verify is None else [[name, it.fingerprint] for name, it in self.verify.items()]
        return [self.keys.model_dump(), verify, self.ignore, challengers, self.told]
