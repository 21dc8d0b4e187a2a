"""The predictions that Weka prints, as plain text or CSV, alone or within its whole report."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.parsing import NUMBER, check_lines, filled_lines, map_in_pieces, matching, matrix_scores
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import RawTable, Role

_HEADER = r"inst#[ ,;\t]+actual[ ,;\t]+predicted[ ,;\t]+error[ ,;\t]+(?:prediction|(?:probability )?distribution)"
_REPORT = r"\s*(?:=== Run information|Time taken to build model)"
_LABEL = r"\?|[0-9]{1,5}:.*?"  # the class's number, from 1, and its name
_SCORE = rf"\*?{NUMBER}"
_OLD_WIDTH = 10  # Weka 3.6 cuts "number:name" to this many characters
_ROLES: dict[str, Role] = {"actual": "gold", "predicted": "predicted", "score": "score"}


def recognises(file: File) -> bool:
    # The Explorer's report first lists the model, which can be long.
    return bool(re.search(rf"(?mi)^ *{_HEADER}", file.head) or re.match(_REPORT, file.head))


def read(file: File, reading: Reading) -> RawTable:
    source = file.source(_("Weka predictions"))
    lines, numbers = filled_lines(file)
    start, end = _block(lines, file)
    header, lines, numbers = lines[start].as_py(), lines[start + 1 : end], numbers[start + 1 : end]
    filled = ~matching(lines, "[,;]+")
    lines, numbers = lines.filter(filled), numbers[filled]
    found = map_in_pieces(lambda piece: pc.extract_regex(piece, _row_pattern(header)), lines)
    check_lines(np.asarray(found.is_valid()), lines, numbers, source)
    instance, actual, predicted, scores = found.flatten()

    names = _class_names(pc.unique(actual).to_pylist(), pc.unique(predicted).to_pylist(), reading.classes)
    columns = {"actual": _named(actual, names), "predicted": _named(predicted, names)}
    if columns["actual"].null_count == len(lines):
        del columns["actual"]
    # Cross-validation shuffles the documents, and numbers each fold's from 1.
    fold = np.cumsum(np.asarray(pc.equal(instance, "1")))
    if crossed := bool(len(fold) and fold[-1] > 1):
        columns["fold"] = pa.array(fold).cast(pa.string())

    answered = np.asarray(pc.not_equal(scores, "?"))
    values = pc.split_pattern_regex(pc.replace_substring(scores.filter(answered), "*", ""), r"[ ,;\t]+")
    widths = np.asarray(pc.list_value_length(values))
    width = int(widths[0]) if len(widths) else 1
    check_lines(widths == width, lines.filter(answered), numbers[answered], source)
    limits.SCORES.check(len(lines) * width, file.path)
    matrix = np.full((len(answered), width), np.nan)
    matrix[answered] = np.asarray(values.flatten().cast(pa.float64())).reshape(-1, width)
    by_class = None
    if width == 1:
        columns["score"] = pa.array(matrix[:, 0], from_pandas=True)
    else:  # a class that is never the actual or the predicted one is named nowhere in the file
        named = [number for number in sorted(names) if 1 <= number <= width]
        by_class = matrix_scores([names[n] for n in named], matrix[:, np.array(named, dtype=int) - 1])
    roles = {name: role for name, role in _ROLES.items() if name in columns}
    return RawTable(source, columns, roles, scores=by_class, lines=numbers, ordered=not crossed)


def cut_spellings(classes: Sequence[str]) -> dict[str, str]:
    """Each spelling under which this reader may give one of these classes → the class."""
    cut = {f"{number}:{name}"[:_OLD_WIDTH].rstrip(): name for number, name in enumerate(classes, 1)}
    stems = Counter(label.partition(":")[2] for label in cut)
    alone = {stem: name for label, name in cut.items() if stems[stem := label.partition(":")[2]] == 1}
    return cut | alone | {name: name for name in classes}


def _block(lines: pa.Array, file: File) -> tuple[int, int]:
    """Where the header is, and the first line after the predictions."""
    headers = np.flatnonzero(matching(lines, f"(?i){_HEADER}.*"))
    if not len(headers):
        cause = _("{file} is a Weka report without predictions. In Weka, turn on “Output predictions”.")
        raise Refusal(cause.format(file=file.path))
    if len(headers) > 1:
        raise Refusal(_("{file} holds several lists of predictions. Save each on its own.").format(file=file.path))
    start = int(headers[0])
    headings = np.flatnonzero(np.asarray(pc.starts_with(lines[start:], "===")))
    return start, start + int(headings[0]) if len(headings) else len(lines)


def _row_pattern(header: str) -> str:
    if not (delimited := re.match(r"(?i)inst#([,;\t])actual.*?(?:prediction|(distribution)(\1*))(.*)", header)):
        gap, before_scores, scores, rest = " +", r"(?: +\+ +|  +)", rf"{_SCORE}(?:[ ,]+{_SCORE})*", r"(?: +\(.*)?"
    else:
        gap = delimited[1]
        before_scores, scores, rest = rf"{gap}\+?{gap}", rf"{_SCORE}(?:{gap}{_SCORE})*", f"{gap}*"
        if delimited[4]:  # attributes follow, after an unnamed column for each class but the first
            more = min(max(len(delimited[3] or "") - 1, 0), 999)
            scores, rest = rf"{_SCORE}(?:{gap}{_SCORE}){{{more}}}", f"{gap}.*"
    return (
        rf"^(?P<instance>[0-9]+){gap}(?P<actual>{_LABEL}){gap}(?P<predicted>{_LABEL})"
        rf"{before_scores}(?P<scores>\?|{scores}){rest}$"
    )


def _class_names(actual: list[str], predicted: list[str], given: Sequence[str]) -> dict[int, str]:
    """By class number. Names that were cut down to the same letters keep their number."""
    names = {}
    for label in [*actual, *predicted]:  # the actual class is quoted where it has a space, the predicted one is not
        number, _colon, name = label.partition(":")
        if name not in ("", "?"):
            names[int(number)] = name[1:].removesuffix("'") if name.startswith("'") else name
    uses = Counter(names.values())
    names = {number: name if uses[name] == 1 else f"{number}:{name}" for number, name in names.items()}
    return names | dict(enumerate(given, 1))


def _named(labels: pa.Array, names: dict[int, str]) -> pa.Array:
    coded = labels.dictionary_encode()
    parts = (label.partition(":") for label in coded.dictionary.to_pylist())
    spelled = [None if name in ("", "?") else names[int(number)] for number, _colon, name in parts]
    return pa.array(spelled, pa.string()).take(coded.indices)
