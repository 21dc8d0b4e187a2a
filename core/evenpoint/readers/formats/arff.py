"""Weka's ARFF, dense or sparse, with the multi-label forms of MEKA and Mulan. It is cut into words as Weka cuts it."""

import html
import re
from collections.abc import Iterator
from itertools import compress

import numpy as np
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.names import find_column
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.parsing import ask_for_label, enumerate_records
from evenpoint.readers.formats.weka import cut_spellings
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import RawTable, Role

Attributes = dict[str, str | list[str]]  # name → a type's name, or the nominal values

_FEW = 50  # more attributes than this are features, which nobody would group by
# Commas and white space part words alike, and % starts a comment.
_WORD = re.compile(r"""('(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[{}]|[^\x00- ,{}%]+)|%.*""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "u001E": "\x1e"}
_CLASS = re.compile(r"(?i)[@_]*(class|class-att|label|category|类别|标签)[@_]*")
_ADDED = ("classification", "error")  # by the filter AddClassification


def recognises(file: File) -> bool:
    return file.suffix == ".arff" or bool(re.match(r"(?i)(?:\s|%[^\n]*\n)*@relation\s", file.head))


def read(file: File, reading: Reading) -> RawTable:
    numbers: list[int] = []

    def filled_lines() -> Iterator[list[str]]:
        for at, line in enumerate_records(file.text().split("\n"), file.path):
            if words := list(filter(None, _WORD.findall(line))):
                numbers.append(at + 1)
                yield words

    try:
        relation, attributes = _header(lines := filled_lines())
        limits.COLUMNS.check(len(attributes), file.path)
        labels, first = _label_attributes(attributes, relation, file, reading), len(numbers)
        values = _columns(lines, attributes, {*labels, reading.id, reading.text})
    except (ValueError, IndexError) as error:
        cause = _("{file}, line {line}: this is not valid ARFF.")
        raise Refusal(cause.format(file=file.path, line=numbers[-1] if numbers else 1)) from error

    texts = [name for name in values if attributes[name] == "string" and name not in labels]
    roles: dict[str, Role] = {}
    if texts:
        roles[max(texts, key=lambda name: sum(map(len, values[name])))] = "text"
    gold, classes, sets = labels[0], attributes[labels[0]], {}
    if len(labels) > 1:
        flags, gold, classes = zip(*(values.pop(name) for name in labels), strict=True), "labels", ""
        # With one label unknown, so is the set.
        chosen = [None if "" in row else list(compress(labels, map("1".__eq__, row))) for row in flags]
        sets[gold] = pa.array(chosen, pa.list_(pa.string()))
    columns = {name: column_of(column) for name, column in values.items()} | sets
    names = cut_spellings(classes) if isinstance(classes, list) else {}
    source, roles[gold] = file.source(_("ARFF")), "gold"
    return RawTable(source, columns, roles, class_names=names, lines=np.array(numbers[first:]))


def _unquote(word: str) -> str:
    if word[0] not in "'\"" or word[-1] != word[0]:
        return "" if word == "?" else word
    return re.sub(r"\\(u001E|.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _header(lines: Iterator[list[str]]) -> tuple[str, Attributes]:
    """The relation's name and the attributes. Those inside a relational one are part of its value."""
    relation, attributes, depth = "", Attributes(), 0
    for keyword, *words in lines:
        if (keyword := keyword.lower()) == "@data":
            return relation, attributes
        if keyword == "@relation":
            relation = " ".join(map(_unquote, words))
        elif keyword == "@attribute" and not depth:
            name, kind = _unquote(words[0]), words[1].lower()
            while kind == "{" and "}" not in words and (more := next(lines, None)):
                words += more
            if name in attributes:
                raise ValueError(name)
            attributes[name] = list(map(_unquote, words[2 : words.index("}")])) if kind == "{" else kind
        elif keyword not in ("@attribute", "@end"):
            raise ValueError(keyword)
        depth += (keyword == "@attribute" and words[1].lower() == "relational") - (keyword == "@end")
    raise ValueError("@data")


def _label_attributes(attributes: Attributes, relation: str, file: File, reading: Reading) -> list[str]:
    """The class, or the 0/1 attribute of each label."""
    if asked := find_column(reading.gold, attributes):
        return [asked]
    names = list(attributes)
    # A filter adds itself and its options to the relation's name, and many have a -C of their own.
    if meka := re.search(r":.*-C (-?[1-9]\d{0,4})(?![.\d])", relation.partition("-weka.")[0]):
        labels = names[: int(meka[1])] if int(meka[1]) > 0 else names[int(meka[1]) :]
        if len(labels) > 1 and not _are_binary(labels, attributes):  # several tasks, not several labels
            raise ask_for_label(file.path, labels)
        return labels
    added = _ADDED if "AddClassification" in relation else ()
    nominal = [name for name, kind in attributes.items() if isinstance(kind, list) and kind and name not in added]
    if not nominal:
        raise Refusal(_("{file} has no nominal attribute that could be the class.").format(file=file.path))
    if listed := _mulan_labels(file, nominal):
        return listed
    named = list(filter(_CLASS.fullmatch, nominal))  # filters move the class, but keep its name
    if named or len(nominal) == 1 or not _are_binary(nominal, attributes):
        return (named or nominal)[-1:]
    if nominal in (names[: len(nominal)], names[-len(nominal) :]) and len(nominal) * 2 <= len(names) + 1:
        return nominal
    cause = _(
        "{file} does not say which of its 0/1 attributes are labels. If there are several, "
        "put Mulan's XML file of labels in the same folder, both unpacked."
    )
    asked_for = Question("gold", file.path, tuple(nominal[-_FEW:]))
    raise Refusal(cause.format(file=file.path), _("If there is one, name it with --gold."), asked_for)


def _are_binary(names: list[str], attributes: Attributes) -> bool:
    return all(set(attributes[name]) <= {"0", "1"} for name in names)


def _mulan_labels(file: File, nominal: list[str]) -> list[str]:
    """From `x.xml` beside `x.arff` or `x-train.arff`."""
    for path in sorted(file.path.parent.glob("*.xml"), reverse=True):
        if file.name.lower().startswith(path.stem.lower()) and path.is_file():
            found = re.findall(r"""<label\s+name=(["'])(.*?)\1""", path.read_text("utf-8", "replace"))
            if (listed := [html.unescape(name) for _quote, name in found]) and set(listed) <= set(nominal):
                return list(dict.fromkeys(listed))
    return []


def _columns(lines: Iterator[list[str]], attributes: Attributes, wanted: set[str | None]) -> dict[str, list[str]]:
    nominal = {name: kind for name, kind in attributes.items() if isinstance(kind, list)}
    wanted = wanted.union(nominal if len(attributes) <= _FEW else ())
    # What a sparse row leaves out is zero, which of a nominal attribute is its first value.
    kept = [
        (at, name, set(nominal.get(name, ())), "".join(kind[:1]) if name in nominal else "0" * (kind != "string"))
        for at, (name, kind) in enumerate(attributes.items())
        if name in wanted or kind == "string" or name.lower() == "id"
    ]
    columns: dict[str, list[str]] = {name: [] for _at, name, _values, _zero in kept}
    for words in lines:
        if words[0] == "{":
            end = words.index("}")
            given = dict(zip(map(int, words[1:end:2]), words[2:end:2], strict=True))
        elif len(words) - 3 * (words[-1] == "}") == len(attributes):  # an instance's weight follows it in braces
            given = {at: words[at] for at, _name, _values, _zero in kept}
        else:
            raise ValueError(len(words))
        for at, name, values, zero in kept:
            columns[name].append(value := _unquote(given[at]) if at in given else zero)
            if value and values and value not in values:
                raise ValueError(value)
    return columns
