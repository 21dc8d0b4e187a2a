"""Evenpoint's core: how good is a text classifier, and its corpus? Start with `evaluate`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenpoint.base.errors import Refusal

if TYPE_CHECKING:
    from evenpoint.notebook.agreement import agreement
    from evenpoint.notebook.calls import clean, deal, evaluate, suspects

__all__ = ["Refusal", "agreement", "clean", "deal", "evaluate", "suspects"]
__version__ = "1.3.0"


def __getattr__(name: str) -> Any:
    """The calls bring in pandas, which `evenpoint --help` should not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("evenpoint.notebook." + ("agreement" if name == "agreement" else "calls")), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
