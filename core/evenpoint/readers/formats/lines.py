"""Lines with a label at one end and a text at the other, where the mark between them may be in the text too."""

import re
from collections import Counter
from dataclasses import replace

import pyarrow.compute as pc

from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import unnamed
from evenpoint.readers.table import Table

_MARKS = ("\t", ",", "|", ";", "@", " ", "，", ":", "：", "#")
_SPACE = "[ \xa0\u3000]"
_LABEL = re.compile(r"[-+]?\w[^。！？，]{0,39}")
_CODE = re.compile(r"[-+]?[0-9.]+|[A-Z]{2,}|\w+_\w+|(?i:pos|neg|positive|negative)")
_OPENS_A_SENTENCE = {"the", "this", "what", "how", "my", "we", "it", "我", "的"}
_SAMPLE = 800


def with_label_apart(table: Table, separator: str | None) -> Table:
    """A table of whole lines as two columns, if nearly every line starts or ends with one of a few labels."""
    column = table.columns.get(unnamed(0))
    if column is None or table.lines is None or cells.is_float(column):
        return table
    lines = [re.sub(_SPACE, " ", line).strip() for line in cells.sample(column, _SAMPLE) if line.strip()]
    cuts = [(mark, last) for mark in ((separator,) if separator else _MARKS) for last in (False, True)]
    found = next((cut for cut in cuts if _parts_off_labels(lines, *cut, sure=bool(separator))), None)
    if not found and not (separator and any(separator in line for line in lines)):
        return table
    mark, last = found or cuts[0]
    filled = ~cells.is_blank(column)
    whole = cells.trimmed(column).filter(filled)
    # A line without the mark is a label alone if it is one word, and otherwise a text that has none.
    gap, word = _SPACE if mark == " " else re.escape(mark), r"\S{1,12}"
    pattern = rf"^(?P<a>.*){gap}(?P<b>.*)$" if last else rf"^(?P<a>.*?){gap}(?P<b>.*)$"
    first_alone = pc.xor(pc.match_substring_regex(whole, f"^{word}$"), last)
    halves = pc.extract_regex(whole, pattern)
    alone = (pc.if_else(first_alone, whole, ""), pc.if_else(first_alone, "", whole))
    columns = {
        unnamed(at): pc.utf8_trim_whitespace(pc.coalesce(pc.struct_field(halves, [at]), alone[at])) for at in (0, 1)
    }
    return replace(table, columns=columns, lines=table.lines[filled])


def _parts_off_labels(lines: list[str], mark: str, last: bool, sure: bool) -> bool:
    pairs = [line.rpartition(mark)[::-2] if last else line.partition(mark)[::2] for line in lines if mark in line]
    if len(pairs) < max(0.97 * len(lines), 1 if sure else 6):
        return False
    labels, rests = Counter(label.strip() for label, _rest in pairs), {rest.strip() for _label, rest in pairs}
    once = sum(count == 1 for count in labels.values())
    if once > 0.08 * len(pairs) + 1 or len(rests) < max(len(pairs) / 2, len(labels) + 1):
        return False
    if sure or not all(_LABEL.fullmatch(label) for label, count in labels.items() if count > 1):
        return sure
    if all(map(_CODE.fullmatch, labels)):
        return not all(map(cells.is_number, rests)) and (len(labels) > 1 or cells.is_number(*labels))
    if len(labels) < 2:
        return False
    # Sentences also begin and end with words that recur.
    if mark == " " and last:
        return not any(" " in rest for rest in rests)
    return mark != " " or _OPENS_A_SENTENCE.isdisjoint(map(str.lower, labels))
