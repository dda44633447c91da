"""Ridge regression, for sets with far more features than clips."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve

from actspot.core.arrays import Floats


class Ridge(NamedTuple):
    """A linear regression from features to one score for each action."""

    weights: Floats
    offsets: Floats


def fit_ridge(features: Floats, wanted: Floats, penalty: float) -> Ridge:
    """In the dual form. The `penalty` is a share of an example's mean squared distance from the centre."""
    mean = features.mean(0)
    centred = features - mean
    products = centred @ centred.T
    products[np.diag_indices(len(products))] += penalty * products.diagonal().mean() + 1e-6
    weights = centred.T @ solve(products, wanted - wanted.mean(0), assume_a="pos")
    return Ridge(weights, wanted.mean(0) - mean @ weights)
