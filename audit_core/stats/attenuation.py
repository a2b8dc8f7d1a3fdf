"""Regression calibration, for a controlled gap between groups that are known only as probabilities.

Where groups differ in a control, it tells more about someone's group than their probabilities do, and takes up a part
of the gap. The data cannot say how much: a control can follow the probabilities because of the groups, or because of
the places and names behind them, and both give the same means. In the second case the plain fit is consistent. This
one is consistent in the first, by least squares. For a logistic fit it is an approximation, a little too wide.
"""

import numpy as np

from .collinearity import inverse
from .regression import Estimates, Fit

LEAST_LEFT = 0.25
"""Of a gap. Controls that would leave less follow the probabilities too closely for the groups to be the reason."""


def disattenuated(fit: Fit) -> Estimates:
    """The groups' coefficients, had each probability been the best linear guess from it and the controls.

    That design is a linear map of the fitted one, so nothing is fitted again. The map's own error is left out, being
    of the second order. All is nan where the map cannot be trusted.
    """
    gram, kept, groups = fit.columns.gram, fit.columns.kept, fit.matrix.spans[0]
    controls, among = slice(groups.stop, None), gram[groups, groups]
    means = inverse(among, [column for column in kept if column < groups.stop]) @ gram[groups, controls]
    doubt = np.diag(among.sum(axis=0)) - among  # The covariance of the groups given the probabilities, summed.
    shrinking = np.eye(len(among)) + inverse(gram, kept)[groups, controls] @ means.T @ doubt
    is_trusted = np.linalg.eigvals(shrinking).real.min() >= LEAST_LEFT
    back = np.linalg.inv(shrinking) if is_trusted else shrinking * np.nan
    return Estimates(back @ fit.groups.values, back @ fit.groups.covariance @ back.T)
