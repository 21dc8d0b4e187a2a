"""The one error that users see."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Question:
    """What would settle a refusal, so that the window can ask instead."""

    option: str  # a field of `Inputs` or of `Reading`
    path: Path | None = None
    choices: tuple[str, ...] = ()


class Refusal(Exception):
    """Input that cannot be used, or output that cannot be written. The message names the file and the cause.

    `remedy` is the sentence that names a command-line option. The window leaves it out and asks `question`.
    """

    def __init__(self, cause: str, remedy: str = "", question: Question | None = None) -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.question = question
