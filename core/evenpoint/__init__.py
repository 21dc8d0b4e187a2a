"""Evenpoint's core: how good is a text classifier, and its corpus? Start with `evaluate`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenpoint.base.errors import Refusal

if TYPE_CHECKING:
    from evenpoint.notebook.agreement import agreement
    from evenpoint.notebook.calls import evaluate, suspects
    from evenpoint.notebook.clean import clean
    from evenpoint.notebook.dealing import deal

__all__ = ["Refusal", "agreement", "clean", "deal", "evaluate", "suspects"]
__version__ = "1.1.0"
# Each with its module in `notebook`.
_CALLS = {"evaluate": "calls", "suspects": "calls", "agreement": "agreement", "clean": "clean", "deal": "dealing"}


def __getattr__(name: str) -> Any:
    """The calls bring in pandas, which `evenpoint --help` should not wait for."""
    if name not in _CALLS:
        raise AttributeError(name)
    return getattr(import_module(f"evenpoint.notebook.{_CALLS[name]}"), name)
