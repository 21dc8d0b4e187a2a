"""Several runs over the same documents: what their scatter adds to the uncertainty of their mean."""

from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Floats, ratio

_ANGLES = np.linspace(-np.pi / 2, np.pi / 2, 8001)
_NORMAL = np.linspace(-8, 8, 1601)


@dataclass(frozen=True)
class RunError:
    """The standard error of a mean over runs. Few runs estimate it badly, hence Student's t with this `freedom`."""

    error: Floats
    freedom: float

    @classmethod
    def of(cls, values: Floats, sizes: Floats) -> "RunError":
        """Runs are along the first axis of `values`, and weigh by their `sizes`."""
        weights = _weights(values, sizes)
        runs = np.count_nonzero(weights, axis=0)
        squares = np.nansum((weights * (values - mean_of_runs(values, sizes))) ** 2, axis=0)
        return cls(np.sqrt(squares * runs / np.maximum(runs - 1, 1)).round(12), max(len(sizes) - 1, 1))

    def __add__(self, other: "RunError") -> "RunError":
        """Of the difference of two means, with Welch's degrees of freedom."""
        variance = self.error**2 + other.error**2
        freedom = ratio(variance**2, self.error**4 / self.freedom + other.error**4 / other.freedom)
        return RunError(np.sqrt(variance), float(np.fmax(freedom, 1)))

    @property
    def margin(self) -> Floats:
        """Half of a 95% interval."""
        return self.error * np.sqrt(self.freedom) * np.tan(np.interp(0.975, self._below(), _ANGLES))

    def raise_p(self, p: float, difference: float, document_error: float) -> float:
        """A two-sided `p` that allows for the documents alone, raised to allow for the runs too."""
        if not self.error > 0 or np.isnan(p):
            return p
        left = (abs(difference) - document_error * _NORMAL) / self.error  # for the runs to explain
        beyond = np.interp(-np.arctan(left / np.sqrt(self.freedom)), _ANGLES, self._below())
        return float(np.clip(2 * np.average(beyond, weights=np.exp(-(_NORMAL**2) / 2)), p, 1))

    def _below(self) -> Floats:
        """Student's distribution function at t = √ν tan(angle), where its density is a power of the cosine."""
        density = np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2) ** (self.freedom - 1)
        return np.r_[0, np.cumsum(density)] / density.sum()


def mean_of_runs(values: Floats, sizes: Floats) -> Floats:
    """Over the first axis, of the runs where the value is defined."""
    weights = _weights(values, sizes)
    return np.where(weights.any(axis=0), np.nansum(weights * values, axis=0), np.nan)


def interval_over_runs(
    value: Floats, values: Floats, intervals: Floats, sizes: Floats, bounds: tuple[float, float]
) -> Floats:
    """Around `value`: the mean reach of the runs' own `intervals`, and in quadrature the margin of their scatter.

    More runs bring no more documents, so the first part does not shrink. For copies of one run it is the whole.
    """
    reach = mean_of_runs(np.abs(intervals - values[..., None]), sizes)
    reach = np.hypot(reach, RunError.of(values, sizes).margin[..., None])
    return np.clip(value[..., None] + reach * [-1, 1], *bounds)


def _weights(values: Floats, sizes: Floats) -> Floats:
    defined = (~np.isnan(values).T * sizes).T
    return np.nan_to_num(ratio(defined, defined.sum(axis=0)))
