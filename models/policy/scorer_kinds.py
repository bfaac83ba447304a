"""Makes the scorer for each kind of policy."""

from models.policy.network import Network
from models.policy.scaling import Scaling
from models.policy.scorer import LinearScorer, Scorer, Usage
from models.policy.user.points_scorer import PointsScorer
from models.policy.user.user_file import UserFile
from models.policy.user.user_model import UserModel


def make_scorer(
    model: UserModel | None,
    linear: Network | None,
    file: UserFile | None,
    usage: Usage,
    scaling: Scaling,
    keeps_gaps: bool,
) -> Scorer:
    if linear:
        return LinearScorer(linear, model.policy if model else None, scaling)
    assert model
    assert file
    if model.policy.points:
        return PointsScorer(model.policy, model.card, file, usage, scaling, keeps_gaps)
    from models.policy.user.model_scorer import ModelScorer  # pandas is slow to import

    return ModelScorer(model, file, usage, scaling, keeps_gaps)
