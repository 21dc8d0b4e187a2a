"""LIBSVM and LIBLINEAR: data files, of which only the labels matter, and what `predict -b 1` writes."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.parsing import NUMBER, check_lines, filled_lines, matching, matrix_scores
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import RawTable

_LABELS = rf"{NUMBER}(?:,{NUMBER})*"
_FEATURE = rf"(?:[0-9]+|qid):{NUMBER}"
# In a multi-label file, a document without labels starts with a feature.
_DOCUMENT = rf"(?:{_LABELS}|{_FEATURE})(?:[ \t]+{_FEATURE})*(?:[ \t]*#.*)?"


def recognises_data(file: File) -> bool:
    starts = [line.split(maxsplit=3)[:3] for line in file.first_lines() if not line.startswith("#")]
    featured = (words for words in starts if len(words) > 1 and re.fullmatch(_FEATURE, words[1]))
    return sum(bool(re.fullmatch(_DOCUMENT, " ".join(words))) for words in featured) > len(starts) / 2


def read_data(file: File, reading: Reading) -> RawTable:
    source = file.source(_("LIBSVM data"))
    lines, numbers = filled_lines(file)
    documents = ~np.asarray(pc.starts_with(lines, "#"))
    lines, numbers = lines.filter(documents), numbers[documents]
    check_lines(matching(lines, _DOCUMENT), lines, numbers, source)
    labels = pc.extract_regex(lines, rf"^(?P<labels>{_LABELS})(?:[ \t#]|$)").flatten()[0].cast(pa.string())
    return RawTable(source, {"label": pc.split_pattern(labels, ",").fill_null([])}, {"label": "gold"}, lines=numbers)


def recognises_probabilities(file: File) -> bool:
    return any(re.fullmatch(rf"labels(?:[ \t]+{NUMBER}){{2,}}", line) for line in file.first_lines(1))


def read_probabilities(file: File, reading: Reading) -> RawTable:
    source = file.source(_("LIBSVM predictions"))
    lines, numbers = filled_lines(file)
    words = pc.ascii_split_whitespace(lines)
    classes = words[0].as_py()[1:]
    fits = matching(lines, rf"{NUMBER}(?:[ \t]+{NUMBER})+") & (np.asarray(pc.list_value_length(words)) == len(words[0]))
    fits[0] = len(set(classes)) == len(classes)
    check_lines(fits, lines, numbers, source)
    limits.SCORES.check(len(lines) * len(classes), file.path)
    matrix = np.asarray(words[1:].flatten().cast(pa.float64())).reshape(-1, len(classes) + 1)
    columns, scores = {"prediction": pc.list_element(words[1:], 0)}, matrix_scores(classes, matrix[:, 1:])
    return RawTable(source, columns, {"prediction": "predicted"}, scores=scores, lines=numbers[1:])
