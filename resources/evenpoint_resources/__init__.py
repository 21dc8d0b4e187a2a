"""Icons, translations and the sample, and the one way to reach them."""

from pathlib import Path


def path(*parts: str) -> Path:
    """Where a data file lies, in a checkout, a wheel or the frozen program alike."""
    return Path(__file__).parent.joinpath(*parts)
