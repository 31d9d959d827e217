"""95% intervals for an accuracy, and for the difference between two measured on the same turns."""

from math import sqrt
from statistics import NormalDist

from engine.vocabulary import Frozen

_Z = NormalDist().inv_cdf(0.975)


class Estimate(Frozen):
    value: float
    low: float
    high: float


def proportion(hits: int, total: int) -> Estimate:
    """Wilson's interval, which holds up for few turns and for shares near 0 or 1."""
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(value=hits / total, low=max(centre - margin, 0), high=min(centre + margin, 1))


def paired_difference(gained: int, lost: int, total: int) -> Estimate:
    """Bonett and Price's interval: only the turns on which the two disagree say which is better."""
    up, down = (gained + 1) / (total + 2), (lost + 1) / (total + 2)
    margin = _Z * sqrt((up + down - (up - down) ** 2) / (total + 2))
    return Estimate(value=(gained - lost) / total, low=max(up - down - margin, -1), high=min(up - down + margin, 1))
