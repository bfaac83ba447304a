"""The results of a statsmodels fit, from a formula or from a frame."""

import builtins
from typing import Any

from models.policy.user.libraries.predictor import BASE_MARGIN, Predictor, require

CONSTANT = "const"
"""The column that `add_constant` adds."""


def describe(result: Any, trees: int | None) -> Predictor:
    model = result.model
    family = getattr(model, "family", model)
    has_probabilities = type(family).__name__ in ("Binomial", "Logit", "Probit")
    is_logit = type(getattr(family, "link", family)).__name__ == "Logit"
    if formula := getattr(model, "formula", None):
        names = require("formulaic", "statsmodels").Formula(formula).rhs.required_variables
        columns = sorted(it for it in map(str, names) if not (hasattr(builtins, it) and f"{it}(" in formula))
    else:
        columns = [name for name in model.exog_names if name != CONSTANT]

    def predict(rows: Any) -> Any:
        if formula:
            return result.predict(rows)
        return result.predict(rows.set_axis(columns, axis=1).assign(const=1)[model.exog_names].astype(float))

    has_offset = getattr(model, "offset", None) is not None
    return Predictor(
        predict if has_probabilities else None,
        None if has_probabilities else predict,
        columns=columns,
        open_keys={"base_margin": BASE_MARGIN} if has_offset else {},
        starting_log_odds=0.0 if is_logit else None,
    )
