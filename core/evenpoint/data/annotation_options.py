"""How annotators' files are taken together. Plain values: a saved project stores them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from evenpoint.base.i18n import N_
from evenpoint.data.inputs import JOINS, InputFile, Reading
from evenpoint.data.options import COLUMN, SWITCH, Kind, Option, one_of, option, options_of

ANNOTATIONS = N_("Annotations")
_FILE = Kind("FILE", lambda given: InputFile(Path(given)))


@dataclass(frozen=True)
class AnnotationOptions:
    """What the user says about the annotations as a whole; each file has its own `Reading` besides."""

    truth: InputFile | None = option(None, ANNOTATIONS, N_("known answers to check questions"), _FILE)  # noqa: RUF009
    join: Literal["id", "text", "row"] | None = option(
        None, ANNOTATIONS, N_("how the files' rows are matched"), one_of(JOINS)
    )
    ordered: bool = option(
        False, ANNOTATIONS, N_("the classes are a scale, in numeric order or that of --classes"), SWITCH
    )
    exact_labels: bool = False

    def with_truth_like(self, reading: Reading) -> "AnnotationOptions":
        """The known answers are written as the annotations are, but have columns of their own."""
        shared = replace(reading, id=None, text=None, gold=None, predicted=(), split=None, ignored=(), header=None)
        return replace(self, truth=self.truth and replace(self.truth, reading=shared))


_ANNOTATOR = N_("an annotator's column, or the one that says whose each row is")
ANNOTATION_OPTIONS = {
    "annotator": Option(ANNOTATIONS, _ANNOTATOR, COLUMN, repeats=True, sets=lambda names: {"predicted": names}),
    **options_of(AnnotationOptions),
}
