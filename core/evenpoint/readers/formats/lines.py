"""Lines with ids and labels at their ends and a text between, which may hold the mark that parts them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import unnamed
from evenpoint.readers.columns.roles import are_codes, are_prose
from evenpoint.readers.formats.dialect import UNUSUAL, chosen_separator
from evenpoint.readers.formats.grid import SAMPLE_ROWS, drop_non_documents, find_header
from evenpoint.readers.table import RawTable

_MARKS = ("\t", ",", "|", ";", "@", " ", "，", ":", "：", "#")
_SPACE = "[ \xa0\u3000]"
_LABEL = re.compile(r"[-+\[【]?\w[^。！？，]{0,39}")
_CODE = re.compile(r"[-+]?[0-9.]+|[A-Z]{2,}|\w+_\w+|(?i:pos|neg|neu|positive|negative|neutral)")
_OPENS_A_SENTENCE = {"the", "this", "what", "how", "my", "we", "it", "我", "的"}
_SAMPLE, _MOST_FIELDS = 800, 50


def with_fields_apart(table: RawTable, reading: Reading) -> RawTable | None:
    """A table of whole lines as columns, if nearly every line starts or ends with one of a few labels or a code."""
    column, separator = table.columns.get(unnamed(0)), chosen_separator(reading)
    if column is None or table.lines is None or cells.is_float(column):
        return None
    lines = [re.sub(_SPACE, " ", line).strip() for line in cells.sample(column, _SAMPLE) if line.strip()]
    if grouped := _with_lines_grouped(table, column):
        return grouped
    marks = [separator] if separator else ["\t", *UNUSUAL.findall("".join(lines[:1]))[:3], *_MARKS[1:]]
    cuts = ((mark, _count_fields(lines, mark, sure=bool(separator))) for mark in marks)
    mark, (before, after) = next((cut for cut in cuts if any(cut[1])), (separator, [1, 0]))
    if not mark or not any(mark in line for line in lines):
        return None
    filled = ~cells.is_blank(column)
    tidy = cells.strings if mark in ",;|" and not all(f"{mark} " in line for line in lines) else cells.trimmed
    whole, places = tidy(column).filter(filled), range(before + 1 + after)
    gap = _SPACE if mark == " " else re.escape(mark)
    fields = pc.extract_regex(whole, f"^{gap.join(f'(?P<f{at}>.*' + '?' * (at != before) + ')' for at in places)}$")
    # A line without the marks is a label alone if it is one word, and otherwise a text that has none.
    alone = pc.if_else(pc.match_substring_regex(whole, r"^\S{1,12}$"), places[-1] if after else before - 1, before)
    columns = [pc.coalesce(pc.struct_field(fields, [at]), pc.if_else(pc.equal(alone, at), whole, "")) for at in places]
    columns = [cells.unquoted(tidy(column)) for column in columns]
    rows = list(zip(*(column.slice(0, SAMPLE_ROWS).to_pylist() for column in columns), strict=True))
    header = find_header(rows, reading, usually_named=False)
    named = {name: column.slice(header.start) for name, column in zip(header.names, columns, strict=True)}
    return replace(table, columns=named, lines=table.lines[filled][header.start :])


def _with_lines_grouped(table: RawTable, column: cells.Column) -> RawTable | None:
    """Where a document takes a few lines, and its text and its label always have the same places among them."""
    first = cells.trimmed(column.slice(0, _SAMPLE)).to_pylist()
    for size in range(2, 6) if len(first) >= 60 else ():
        places = [first[at::size] for at in range(size)]
        labels = [some for some in places if 1 < len(set(some)) < len(some) / 4 and all(0 < len(c) < 40 for c in some)]
        if labels and any(map(are_prose, places)):
            column = pa.chunked_array([*cells.strings(column).chunks, [""] * (-len(column) % size)], pa.string())
            columns = {unnamed(at): column.take(np.arange(at, len(column), size)) for at in range(size)}
            return drop_non_documents(RawTable(table.source, columns))
    return None


def _count_fields(lines: list[str], mark: str, sure: bool) -> list[int]:
    """How many stand before the text and after it. Marks that sentences are full of part off one label at most."""
    counts, labels, in_tables = [0, 0], set[str](), mark not in _MARKS[4:] or (sure and mark != " ")
    for last in (False, True):
        while sum(counts) < _MOST_FIELDS and (in_tables or not labels):
            parted = [line.rpartition(mark)[::-1] if last else line.partition(mark) for line in lines if mark in line]
            ends, rests = ([parts[at].strip() for parts in parted] for at in (0, 2))
            if len(parted) < max(0.97 * len(lines), 1 if sure else 6):
                if sum(counts) == 1 and len(ends) > 2 and sum(end in labels for end in ends) * 2 > len(ends):
                    return counts[::-1]  # the surplus fields are further labels, so the text is the single one
                break
            if _are_labels(Counter(ends), set(rests), mark, last, sure):
                labels.update(ends)
            elif not (any(ends) and are_codes(ends[1:]) and are_prose(rests) and (in_tables or not last)):
                break
            counts[last], lines = counts[last] + 1, rests
    return counts if labels or in_tables else [0, 0]


def _are_labels(labels: Counter[str], rests: set[str], mark: str, last: bool, sure: bool) -> bool:
    once = sum(count == 1 for count in labels.values())
    varied = len(rests) > len(labels) and (len(rests) * 2 >= labels.total() or mark == "\t")
    if once > 0.08 * labels.total() + 1 or not varied:
        return False
    common = [label for label, count in labels.items() if count > 1]  # which a header is not
    if sure or not common or not all(map(_LABEL.fullmatch, common)):
        return sure
    if all(map(_CODE.fullmatch, common)):
        return not all(map(cells.is_number, rests)) and (len(common) > 1 or cells.is_number(*common))
    # Sentences also begin and end with words that recur.
    words = any(" " in rest for rest in rests) if last else not _OPENS_A_SENTENCE.isdisjoint(map(str.lower, labels))
    return len(labels) > 1 and not (mark == " " and words)
