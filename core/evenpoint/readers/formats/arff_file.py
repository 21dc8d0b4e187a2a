"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import arff

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.weka import cut_spellings
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import Role, Table

Attributes = dict[str, str | list[str]]  # name → a type's name, or the nominal values

_FEW = 50  # more attributes than this are features, which nobody would group by


def recognises(file: File) -> bool:
    return file.suffix == ".arff" or bool(re.match(r"(?i)(?:\s|%[^\n]*\n)*@relation\s", file.head))


def read(file: File, reading: Reading) -> Table:
    lines = file.text().split("\n")
    start = next((at for at, line in enumerate(lines) if line.strip().lower().startswith("@data")), len(lines))
    lines[:start] = [_declaration(line) for line in lines[:start]]
    sparse = next((line.lstrip()[0] for line in lines[start + 1 :] if line.strip()[:1] not in "%"), "") == "{"
    reached = 0

    def watched() -> Iterator[str]:
        nonlocal reached
        for reached, line in enumerate(lines, 1):
            if reached % 500 == 0:
                step(_("Reading {file}").format(file=file.name), reached / len(lines))
            # An instance's weight follows it in braces, which the parser does not know.
            yield re.sub(r",\s*\{[\d.]+\}\s*$", "", line) if reached > start and "}" in line[-3:] else line

    try:
        parsed = arff.load(watched(), return_type=arff.LOD_GEN if sparse else arff.DENSE_GEN)
        attributes: Attributes = dict(parsed["attributes"])
        labels = _label_attributes(attributes, parsed["relation"], reading)
        columns = _columns(parsed["data"], attributes, {*labels, reading.id, reading.text})
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        cause = _("{file}, line {line}: this is not valid ARFF.")
        raise Refusal(cause.format(file=file.path, line=reached)) from error
    if not labels:
        raise Refusal(_("{file} has no nominal attribute that could be the class.").format(file=file.path))

    source = file.source(_("ARFF"))
    texts = [name for name in columns if attributes[name] == "STRING" and name not in labels]
    roles: dict[str, Role] = {}
    if texts:
        roles[max(texts, key=lambda name: sum(len(text or "") for text in columns[name]))] = "text"
    if len(labels) > 1:
        flags = zip(*(columns.pop(name) for name in labels), strict=True)
        gold = column_of([[name for name, flag in zip(labels, row, strict=True) if flag == "1"] for row in flags])
        others = {name: column_of(values) for name, values in columns.items()}
        return Table(source, others | {"labels": gold}, roles | {"labels": "gold"})
    classes = attributes[labels[0]]
    return Table(
        source,
        {name: column_of(values) for name, values in columns.items()},
        roles | {labels[0]: "gold"},
        class_names=cut_spellings(classes) if isinstance(classes, list) else {},
    )


def _declaration(line: str) -> str:
    """Weka takes a tab after the keyword, and dates; the parser does not."""
    line = re.sub(r"^\s*(@\w+)\s+", r"\1 ", line).strip()
    return re.sub(r"""(?i)^(@attribute (?:'[^']*'|"[^"]*"|\S+))\s+date\b.*""", r"\1 string", line)


def _label_attributes(attributes: Attributes, relation: str, reading: Reading) -> list[str]:
    """The class, or the 0/1 attribute of each label."""
    if reading.gold in attributes:
        return [str(reading.gold)]
    if meka := re.search(r":.*-C (-?\d{1,5})", relation):
        count = int(meka[1])
        return list(attributes)[:count] if count > 0 else list(attributes)[count:]
    nominal = [name for name, kind in attributes.items() if isinstance(kind, list) and kind]
    # Filters move the class, but keep its name.
    named = [
        name for name in nominal if re.fullmatch(r"(?i)[@_]*(class|class-att|label|category|类别|标签)[@_]*", name)
    ]
    if not named and all(set(attributes[name]) == {"0", "1"} for name in nominal):
        return nominal
    return (named or nominal)[-1:]


def _columns(rows: Iterable[Any], attributes: Attributes, wanted: set[str | None]) -> dict[str, list[Any]]:
    kept = [
        # A sparse row leaves out zeros, and a nominal attribute's zero is its first value.
        (at, name, kind[0] if isinstance(kind, list) and kind else None if kind == "STRING" else 0)
        for at, (name, kind) in enumerate(attributes.items())
        if name in wanted
        or kind == "STRING"
        or name.lower() == "id"
        or (isinstance(kind, list) and len(attributes) <= _FEW)
    ]
    columns: dict[str, list[Any]] = {name: [] for _at, name, _zero in kept}
    for row in rows:
        for at, name, zero in kept:
            columns[name].append(row.get(at, zero) if isinstance(row, dict) else row[at])
    return columns
