"""The figures' names, and the choice of one as the headline."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Bools, Floats
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.base.patterns import LazyPattern
from evenpoint.metrics.counts import AVERAGED_RATES, AVERAGES
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.figures import FIGURES, OVERALL_FIGURES, Figure
from evenpoint.metrics.uncertainty import SAME

SHORT_NAMES = {"auc": "roc_auc", "ap": "average_precision", "mae": "mean_absolute_error"}
_AVERAGED_TITLES = {"micro": N_("Micro {figure}"), "macro": N_("Macro {figure}"), "weighted": N_("Weighted {figure}")}
_BETWEEN_CHINESE = LazyPattern(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")  # 宏平均 F1, but 宏平均精确率


def figure_title(figure: str, beta: float = 1) -> str:
    return f"F{beta:g}" if figure == "f_beta" else _(FIGURES[figure].title)


@dataclass(frozen=True)
class Metric:
    """One number that sums a model up: an overall figure, an average, or else the positive class's figure."""

    figure: str
    average: str | None = None

    @classmethod
    def named(cls, name: str, two_classes: bool) -> "Metric":
        """`accuracy`, `micro_f1`, `recall`… A bare rate is the positive class's if there is one, otherwise macro."""
        first, *rest = words = re.split(r"[\s._-]+", name.strip().lower())
        average, figure = (first, "_".join(rest)) if first in AVERAGES else (None, "_".join(words))
        figure = SHORT_NAMES.get(figure, figure)
        if figure in OVERALL_FIGURES and average is None:
            return cls(figure)
        if figure in (*AVERAGED_RATES, *CURVE_FIGURES):
            return cls(figure, average or (None if two_classes and figure != "f1_of_averages" else "macro"))
        message = _(
            "“{name}” is not a metric. Use {overall}; or {figures}, alone or after micro_, macro_ or weighted_."
        )
        overall, figures = ", ".join(OVERALL_FIGURES), ", ".join((*AVERAGED_RATES, *CURVE_FIGURES))
        raise Refusal(message.format(name=name, overall=overall, figures=figures))

    @cached_property
    def name(self) -> str:
        return f"{self.average}_{self.figure}" if self.average else self.figure

    @property
    def row(self) -> Figure:
        return FIGURES[self.figure]

    @property
    def sign(self) -> int:
        """Times this, higher is better."""
        return -1 if self.row.lower_is_better else 1

    def best_of(self, values: Floats) -> Bools:
        """Which of several values are the best."""
        merit = self.sign * values
        return (merit >= np.fmax.reduce(merit) - SAME) & (len(values) > 1)

    def title(self, beta: float = 1) -> str:
        title = figure_title(self.figure, beta)
        if self.average is None:
            return title
        figure = title.lower() if title[1:].islower() and title.isalpha() else title
        return _BETWEEN_CHINESE.sub("", _(_AVERAGED_TITLES[self.average]).format(figure=figure))
