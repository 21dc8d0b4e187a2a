"""How annotators' files are taken together. Plain values: a saved project stores them."""

from dataclasses import dataclass
from typing import Literal

from evenpoint.data.inputs import InputFile


@dataclass(frozen=True)
class AnnotationOptions:
    """What the user says about the annotations as a whole; each file has its own `Reading` besides."""

    truth: InputFile | None = None  # known answers to check questions
    join: Literal["id", "text", "row"] | None = None
    ordered: bool = False  # the classes are steps of a scale
    exact_labels: bool = False
