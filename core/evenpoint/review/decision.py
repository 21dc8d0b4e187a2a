"""Moved to `data.edits`."""

from evenpoint.data.edits import Anchor, Decision

__all__ = ["Anchor", "Decision"]
