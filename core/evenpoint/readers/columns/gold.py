"""A table's gold labels, and the corpus that they make."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.arrays import Bools
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, join_sentences
from evenpoint.base.spelling import folded, index_in, tidied
from evenpoint.data.corpus import Corpus
from evenpoint.data.finding import Finding
from evenpoint.data.labels import Labels
from evenpoint.data.splits import split_of
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import LabelColumn, listed_name, with_class_names
from evenpoint.readers.columns.names import VOTES, are_halves, hints_at_labels, is_metadata, is_unnamed, subject_of
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import are_aliases, flag, holds_classes, holds_flags

_RATING = re.compile(r"(?i)rating|(?<![a-z])stars?(?![a-z])|评分|星级")
_PLACEHOLDER = re.compile(r"-1|[-?_]+|none|null|nan|n/?a|unk(nown)?|hidden|x|未知")  # for a label that is withheld


def corpus_of(file: RoleTable, vocabulary: Vocabulary, known: Iterable[str]) -> tuple[Corpus, LabelColumn, set[str]]:
    """The corpus, its labels as written, and the columns that hold them. `known` are labels seen elsewhere."""
    column = _gold_by_content(file, gold_column(file))
    indicators = {} if column else indicator_columns(file)
    withheld = np.ones(len(file), dtype=bool)
    if column:
        written = gold_in(file, column, known)
        if written.sequences and not file.reading.gold:
            cause = _("{file}: the lists of labels repeat their items, as tags of words or votes do. It has {columns}.")
            raise ask_for_gold(file, cause)
        withheld = _withheld_splits(file, written)
        if cells.is_list(lists := file.table.columns[column]):  # null is no answer; an empty list is one
            withheld |= np.asarray(lists.is_null())
    elif indicators:
        written = LabelColumn(list(indicators), labels_from_flags(file, indicators.values()))
        withheld = np.logical_and.reduce([_not_scored(file, name) for name in indicators.values()])
        withheld |= _withheld_splits(file, written)
    else:
        written = LabelColumn([], Labels.from_pairs(len(file), [], []))
    if withheld.any():
        written = replace(written, labels=written.labels.where(~withheld[written.labels.rows]))
    limits.CLASSES.check(len(written.spellings), file.path)
    gold = written.coded(vocabulary)
    if not vocabulary.names and not file.texts:
        cause = _("{file} has no column that is recognised as the labels. It has {columns}.")
        raise ask_for_gold(file, _("No document in {file} has a label.") if column else cause)
    # A column of 0 and 1 for each class is single-label where every document has just one.
    several = not gold.at_most_one or bool(indicators and (gold.per_document[~withheld] == 0).any())
    corpus = Corpus(
        short_name(file),
        tuple(vocabulary.names),
        gold,
        multi_label=several,
        ids=None if file.ids is None else pd.Series(file.ids, dtype="str"),
        texts=file.whole_texts,
        splits=file.splits,
        source=file.table.source,
        findings=(*file.findings, *_guesses(file, column, bool(vocabulary.names))),
        withheld=withheld if several and withheld.any() else None,
    )
    return corpus, written, {column} if column else set(indicators.values())


def _guesses(file: RoleTable, column: str | None, labelled: bool) -> Iterator[Finding]:
    """Says so where there are no labels, or where nothing but their cells speaks for the columns that were taken."""
    code, text = "label-guessed" if labelled else "no-labels", ""
    if not labelled and len(file.table.columns) == 1 and file.table.lines is not None:
        text = _("{file} has texts and no labels. If it does hold some, use --separator, or save it as two columns.")
    elif not labelled and file.table.columns.keys() - {file.roles.id, file.roles.split, column, *file.text_columns}:
        text = _("{file} has texts and no labels. If one of its columns does hold them, name it (--gold).")
    elif not labelled:
        text = _("{file} has texts and no labels.")
    elif not column and file.texts:
        text = _("Each column of 0 and 1 in {file} was taken for a class. If one holds the labels, name it (--gold).")
    elif column and column not in file.roles.taken and not hints_at_labels(column):
        text = _("The column “{column}” of {file} was taken for the labels, as the only one that holds classes.")
    if text:
        yield Finding(code, text.format(file=file.path.name, column=column), "info")
    if len(file.text_columns) > 1 and is_unnamed(file.text_columns[0]):
        text = _("The columns {columns} of {file} were joined as the text. To leave one out, use --ignore.")
        yield Finding("texts-joined", text.format(file=file.path.name, columns=cells.quoted(file.text_columns)), "info")


def _withheld_splits(file: RoleTable, written: LabelColumn) -> Bools:
    """The rows of each split that has no labels, or throughout a stand-in such as -1 that no other split has."""
    blank = np.array([not cell.strip() for cell in written.spellings], dtype=bool)
    stand_in = np.array([bool(_PLACEHOLDER.fullmatch(folded(cell))) for cell in written.spellings], dtype=bool)
    rows, codes, void = written.labels.rows, written.labels.codes, blank | stand_in
    all_given = not void.any() and written.labels.per_document.all()
    if all_given or stand_in.sum() > 1 or (file.splits is None and not void.all()):
        return np.zeros(len(file), dtype=bool)
    splits = np.zeros(len(file), dtype=np.int8) if file.splits is None else file.splits.codes
    withheld = ~np.isin(splits, np.unique(splits[rows[~void[codes]]]))
    return withheld & (not stand_in[codes[~withheld[rows]]].any())


def has_labels(file: RoleTable) -> bool:
    """Whether any column could hold labels."""
    return bool(label_columns(file) or indicator_columns(file))


def label_columns(file: RoleTable) -> list[str]:
    """The column that is named as the labels, or else those whose names hint at it."""
    named = file.roles.gold or file.roles.label
    return [named] if named else list(filter(hints_at_labels, _label_candidates(file)))


def _label_candidates(file: RoleTable) -> list[str]:
    """The columns without a role that hold what could be classes."""
    columns, taken = file.table.columns, {*file.roles.taken, *file.text_columns, *file.reading.ignored}
    free = (name for name in columns if name not in taken and not subject_of(name, "predicted"))
    return [name for name in free if not (is_unnamed(name) or is_metadata(name)) and holds_classes(columns[name])]


def _gold_by_content(file: RoleTable, named: str | None) -> str | None:
    """Where no name settles it, the one column of classes. A name that hints at labels settles a tie."""
    settled = file.reading.gold or file.roles.gold or file.roles.predicted or named in file.table.roles
    plain = is_unnamed(named or "") or folded(named or "") in ("label", "labels", "标签", "標籤")
    if named and (settled or (plain and (len(file) < 50 or holds_classes(file.table.columns[named])))):
        return named
    indicators, found = indicator_columns(file).values(), _label_candidates(file)
    others = [name for name in found if name not in indicators]
    # Among columns of 0 and 1, `emotion` is a class like the rest, but `final_label` is not, nor two versions of one.
    labels = [name for name in found if name in indicators and "label" in name.lower()]
    labels = labels if len(labels) == 1 or (len(labels) == 2 and are_halves(*labels)) else []
    hinted = [named] if named else [name for name in others if hints_at_labels(name)] or labels
    if len(hinted) == 1 and (named or "label" not in hinted[0].lower()) and not file.reading.as_in_version_2:
        found = [*hinted, *(name for name in found if name not in hinted and _rivals(file, name, *hinted))]
    elif hinted:
        found = hinted
    elif len(indicators) > 2 * len(others) or file.roles.predicted or file.roles.score:
        found = []
    if len(found) > 1 and not are_aliases(file.table, found):
        raise ask_for_gold(file, columns=tuple(found))
    return next(iter(found), None)


def _rivals(file: RoleTable, name: str, named: str) -> bool:
    """`category` may be a product's beside its rating, and `target` or `topic` what any other column judges."""
    ours, theirs = file.table.columns[named], file.table.columns[name]
    subject = folded(named) in ("target", "topic") and not all(map(cells.is_number, cells.sample(ours, 40)))
    judges = (hints_at_labels(name) or _RATING.search(name) or holds_flags(theirs)) and not VOTES.search(name)
    given = sum(map(bool, cells.sample(theirs, 40))) * 2 > min(len(file), 40)
    return subject or not holds_classes(ours) or bool(judges and given and not split_of(name))


def short_name(file: RoleTable) -> str:
    """The name of a file without its endings, or of a folder."""
    path = file.path.resolve() if file.path.is_dir() else file.path
    return file.table.source.name or (path.name if path.is_dir() else Path(re.sub(r"(?i)\.gz$", "", path.name)).stem)


def gold_column(file: RoleTable) -> str | None:
    """The column whose name or place says that it holds the labels. Asks if several do."""
    if file.roles.rivals:
        raise ask_for_gold(file, columns=file.roles.rivals)
    return file.roles.gold or file.roles.label


def gold_in(
    file: RoleTable, column: str, known: Iterable[str], usual: tuple[str, ...] = (), listed: Mapping[str, str] = {}
) -> LabelColumn:
    """A column's labels, parted at separators and named by the class lists."""
    written = file.written(column).split(file.reading.label_separator, known, usual)
    spellings = with_class_names(written.spellings, file.reading.classes, file.table, gold=True)
    for names in (file.class_names, listed):
        spellings = _named_by_list(spellings, names)
    return replace(written, spellings=spellings)


def _named_by_list(spellings: list[str], names: Mapping[str, str]) -> list[str]:
    """A class list names all of a column's indices or none: labels from 1 must not shift along a list from 0."""
    unlisted = (index_in(spelling) is not None and not listed_name(spelling, names) for spelling in spellings)
    if not names or any(unlisted) or set(map(folded, spellings)) <= {"", *map(folded, names.values())}:
        return spellings
    return [listed_name(spelling, names) or spelling for spelling in spellings]


def indicator_columns(file: RoleTable) -> dict[str, str]:
    """Class → its column of 0 and 1, if there are several such. A row that is not scored has -1 throughout."""
    columns, taken = file.table.columns, {*file.roles.taken, *file.reading.ignored}
    if all(map(is_unnamed, columns)):  # a matrix, such as Keras's one-hot labels
        names = file.reading.classes if len(file.reading.classes) == len(columns) else map(str, range(len(columns)))
        flags = len(columns) > 1 and all(map(_indicates, columns.values()))
        return dict(zip(names, columns, strict=True)) if flags else {}
    free = (name for name in columns if not (name in taken or is_unnamed(name) or subject_of(name, "predicted")))
    free = (name for name in free if not (VOTES.search(name) or name.startswith("_") or subject_of(name, "score")))
    found = {name: subject_of(name, "gold") for name in free if _indicates(columns[name])}
    marked = {label: name for name, label in found.items() if label}
    return marked if len(marked) > 1 else {name: name for name in found if len(found) > 1}


def _strays(some: Iterable[str]) -> list[str]:
    """The cells that are neither 0 nor 1, nor say that a row is not scored."""
    return [cell for cell in some if flag(cell) is None and tidied(cell) not in ("", "-1")]


def _indicates(column: cells.Column) -> bool:
    """A stray word among the flags must not make the class vanish: it is refused later. A 2 makes them counts."""
    if cells.is_list(column) or len(_strays(some := cells.sample(column, 40))) * 10 > len(some):
        return False
    strays = _strays(values := pc.unique(cells.strings(column)).to_pylist())
    return len(strays) < 3 and not any(map(cells.is_number, strays)) and any(flag(cell) is not None for cell in values)


def _not_scored(file: RoleTable, name: str) -> Bools:
    different, codes = cells.distinct(file.table.columns[name])
    for stray in _strays(values := different.to_pylist()):
        cause = _("{place}: “{value}” in the column “{column}” is neither 0 nor 1.")
        place = file.table.place(int(np.argmax(codes == values.index(stray))))
        raise Refusal(cause.format(place=place, value=cells.shortened(stray), column=name))
    return np.isin(codes, np.flatnonzero([tidied(cell) == "-1" for cell in values]))


def labels_from_flags(file: RoleTable, columns: Iterable[str]) -> Labels:
    """Where columns of 0 and 1 have a 1. A column's code is its position."""
    rows = []
    for name in columns:
        different, codes = cells.distinct(file.table.columns[name])
        rows.append(np.flatnonzero(np.array([bool(flag(cell)) for cell in different.to_pylist()])[codes]))
    return Labels.from_pairs(len(file), np.concatenate(rows), np.repeat(np.arange(len(rows)), list(map(len, rows))))


def ask_for_gold(file: RoleTable, cause: str = "", columns: tuple[str, ...] = ()) -> Refusal:
    cause = cause or _("{file}: any of the columns {columns} could hold the gold labels.")
    columns = columns or tuple(file.table.columns)
    # A number alone would send the user to count columns.
    first = {name: cells.sample(file.table.columns[name], 8)[0][:20] for name in filter(is_unnamed, columns)}
    shown = [f"“{name}” ({first[name]})" if name in first else cells.quoted([name]) for name in columns]
    cause = cause.format(file=file.path, columns=join_names(shown, 12))
    remedy = _("Name the column of gold labels with --gold.")
    several = _('If a document has labels in several columns, list them all: --gold "{columns}".')
    several = several.format(columns=",".join(columns[:3])) if 1 < len(columns) < len(file.table.columns) else ""
    return Refusal(cause, join_sentences([remedy, several]), Question("gold", file.path, columns))
