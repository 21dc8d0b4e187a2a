"""Icons, translations and the sample, and the one way to reach them."""

from pathlib import Path


def path(*parts: str) -> Path:
    """Where a data file lies, in a checkout, a wheel or the frozen program alike."""
    return Path(__file__).parent.joinpath(*parts)


def manual() -> Path:
    """The folder of the manual. A wheel and the frozen program have a copy of the checkout's."""
    return path("docs") if path("docs").is_dir() else Path(__file__).parents[2] / "docs"
