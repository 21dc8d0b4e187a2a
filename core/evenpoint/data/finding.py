"""What is worth telling the user, and the way from any count back to its documents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evenpoint.base.arrays import Ints

Severity = Literal["serious", "warning", "info"]


@dataclass(frozen=True, eq=False)
class Selection:
    """Some documents. Cheap to make: `find` runs, in the background, only when they are listed."""

    title: str
    find: Callable[[], Ints]  # rows of the corpus
    model: str | None = None  # whose predictions to show
    label: str | None = None  # the class concerned, whose score to show
    remedy: str = ""  # for faulty documents, a key of `review.remedies.REMEDIES`


@dataclass(frozen=True)
class Finding:
    """One thing that a check found, in a sentence."""

    code: str
    text: str
    severity: Severity = "warning"
    documents: Selection | None = None
    model: str | None = None  # None if it is about the corpus or about all models

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "text": self.text}
