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
