"""Makes an event's confidence the chance that it is right, for someone whom the model has not seen."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

# A few events of a calibrated model, so that a small or faultless sample still gives a sensible fit.
_PRIOR = [(0.5, False), (0.5, True), (0.9, False), *[(0.9, True)] * 9]
_LEAST_SLOPE = 0.1


def platt_scaling(verdicts: Sequence[tuple[float, bool]]) -> tuple[float, float]:
    """The slope and offset on the log-odds, from events' peak scores and whether each was right."""
    scores, right = np.array([*verdicts, *_PRIOR]).T
    fitted = LogisticRegression(C=100).fit(logit(np.clip(scores, 1e-4, 1 - 1e-4))[:, None], right)
    return round(max(float(fitted.coef_[0, 0]), _LEAST_SLOPE), 3), round(float(fitted.intercept_[0]), 3)
