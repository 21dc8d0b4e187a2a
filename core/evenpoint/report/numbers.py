"""How a value reads, the same on screen and on paper."""

import math
from typing import Any

from evenpoint.report.blocks import Kind

UNDEFINED = "–"

_FORMATS = {"count": ",.0f", "rate": "z.3f", "share": ".1%", "change": "+z.3f", "p": ".3f", "number": "z,.4g"}


class Precise(float):
    """A figure that is shown with more decimals than usual, since rounding would carry it across a limit."""

    digits: int

    def __new__(cls, value: float, digits: int = 3) -> "Precise":
        number = super().__new__(cls, value)
        number.digits = digits
        return number


def shown(value: Any, kind: Kind = "rate") -> str:
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return UNDEFINED
    if isinstance(value, Precise) and kind in ("rate", "number"):
        return format(value, f"z.{value.digits}f").replace("-", "−")
    if kind == "p" and value < 0.001:
        return "< 0.001"
    if kind == "share" and 0 < value < 0.0005:
        return "< 0.1%"
    if kind == "number" and 1000 <= abs(value) < 1e12:
        kind = "count"
    return format(value, _FORMATS.get(kind, "")).replace("-", "−")


def shown_interval(interval: Any, kind: Kind = "rate") -> str:
    """Empty where there is none."""
    if interval is None or math.isnan(interval[0]):
        return ""
    low, high = (shown(end, kind) for end in interval)
    if low == high and kind in ("rate", "change"):  # rounding must not show an interval of zero width
        low, high = (format(end, _FORMATS[kind].replace("3", "5")).replace("-", "−") for end in interval)
    return f"[{low}, {high}]"
