"""Regular expressions that cost nothing at the start."""

import re
from typing import Any


class LazyPattern:
    """Compiled when first used. A range of Chinese characters takes milliseconds, and most commands need none."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self._source = pattern, flags

    def __getattr__(self, method: str) -> Any:
        setattr(self, method, bound := getattr(re.compile(*self._source), method))
        return bound
