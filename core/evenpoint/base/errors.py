"""The one error that users see."""

import os
from dataclasses import dataclass
from pathlib import Path

from evenpoint.base.i18n import N_, _, join_sentences

# The C library speaks English whatever the language. These are the causes that users meet.
N_("Permission denied")
N_("No such file or directory")
N_("No space left on device")
N_("Read-only file system")
N_("Is a directory")
N_("Not a directory")
N_("File exists")
N_("File name too long")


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
        super().__init__(join_sentences((cause, remedy)))
        self.cause = cause
        self.question = question


def cause_of(error: OSError) -> str:
    """By its number: Windows words its own messages as whole sentences, in the system's language."""
    return _(os.strerror(error.errno)) if error.errno else str(error)
