"""Evenpoint's core: how good is a text classifier, and its corpus? Start with `evaluate`."""

from typing import TYPE_CHECKING, Any

from evenpoint.base.errors import Refusal

if TYPE_CHECKING:
    from evenpoint.notebook.evaluation import evaluate

__all__ = ["Refusal", "evaluate"]
__version__ = "1.0.1"


def __getattr__(name: str) -> Any:
    """`evaluate` brings in pandas, which `evenpoint --help` should not wait for."""
    if name != "evaluate":
        raise AttributeError(name)
    from evenpoint.notebook.evaluation import evaluate

    return evaluate
