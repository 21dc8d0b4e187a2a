"""Systems: the same method trained several times, whose figures are means over its runs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.analysis.metric import Metric
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Floats, Ints, run_starts
from evenpoint.data.evaluation import model_title
from evenpoint.metrics.runs import RunError, mean_of_runs
from evenpoint.metrics.uncertainty import mean_and_deviation


@dataclass(frozen=True, eq=False)
class System:
    """One model, or several that are runs of one method. A model's own file may hold several runs too."""

    name: str
    members: tuple[Result, ...]

    @property
    def title(self) -> str:
        return model_title(self.name)

    @property
    def colour(self) -> int:
        return self.members[0].colour

    @property
    def classes(self) -> tuple[str, ...]:
        return self.members[0].classes

    @property
    def support(self) -> Ints:
        return self.members[0].support

    @cached_property
    def runs(self) -> tuple[Result, ...]:
        return tuple(run for member in self.members for run in member.runs)

    @cached_property
    def sizes(self) -> Floats:
        """The documents of each run, by which it weighs."""
        return np.array([len(run.evaluation) for run in self.runs], dtype=float)

    def values(self, metric: Metric) -> Floats:
        return np.array([run.value(metric) for run in self.runs])

    def mean(self, figure: Callable[[Result], ArrayLike]) -> Floats:
        return mean_of_runs(np.array([figure(run) for run in self.runs]), self.sizes)

    def value(self, metric: Metric) -> float:
        return float(self.mean(lambda run: run.value(metric)))

    def per_class(self, figure: str) -> Floats:
        return self.mean(lambda run: run.per_class(figure))

    def deviation(self, metric: Metric) -> float:
        """The sample standard deviation over the runs."""
        return mean_and_deviation(self.values(metric))[1]

    def run_error(self, metric: Metric) -> RunError:
        return RunError.of(self.values(metric), self.sizes)

    def per_document(self, of_run: Callable[[Result], ArrayLike]) -> Floats:
        """For each distinct document, the mean over the runs that answer it."""
        rows = self.members[0].evaluation.rows
        if len(self.runs) == 1:
            return np.asarray(of_run(self.runs[0]), dtype=float)
        answered = np.concatenate([run.evaluation.rows for run in self.runs])
        sums = np.bincount(answered, np.concatenate([of_run(run) for run in self.runs]))
        documents = rows[run_starts(rows)]
        return sums[documents] / np.bincount(answered)[documents]

    def typical(self, metric: Metric) -> Result:
        """The median member, which stands for the system where documents or curves are shown."""
        members = sorted(self.members, key=lambda member: (np.nan_to_num(member.value(metric)), member.name))
        return members[(len(members) - 1) // 2]


def systems_of(results: Sequence[Result]) -> list[System]:
    """In the order in which their first members are given."""
    members = defaultdict(list)
    for result in results:
        members[result.system or result.name].append(result)
    return [System(name, tuple(each)) for name, each in members.items()]
