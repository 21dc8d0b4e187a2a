"""How an evaluation is looked at. Plain values: a saved project stores them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    split: str | None = None  # None for every split that the predictions touch
    level: int | None = None  # None for the leaves
    exclude: tuple[str, ...] = ()  # classes left out of the averages
    hidden_models: tuple[str, ...] = ()
    beta: float = 1.0
    metric: str = "macro_f1"  # the headline figure; see `analysis.metric`
    pair: tuple[str, ...] = ()  # the two models to compare in detail; the best two if empty
    by: str | None = None  # a column that groups the documents, or else "split" or "length"

    rule: str | None = None  # how every class's threshold is chosen: a key of `metrics.thresholds.RULES`
    target: float = 0.9  # the rule's own number: the threshold, the least recall or the least precision
    costs: tuple[float, float] = (1.0, 1.0)  # of a false positive and of a false negative
    tune_on: str | None = None  # the split on which the rule chooses; the others are then evaluated
    thresholds: tuple[tuple[str, str, float], ...] = ()  # (model, class, threshold), which overrule the rule
    threshold_class: str | None = None  # the class whose threshold the report draws
    prevalence: float | None = None  # what if positives were this share of the data?
