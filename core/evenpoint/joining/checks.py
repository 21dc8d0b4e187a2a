"""Whether a reading makes sense. Whatever format a file has, it passes these before a figure is shown."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import N_, _, join_names, join_sentences, ngettext
from evenpoint.base.spelling import LEVEL_SEPARATOR, folded, index_in
from evenpoint.data.answer_text import reads_as_sentence
from evenpoint.data.corpus import Corpus
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.labels import Labels
from evenpoint.joining.cross_checks import differing
from evenpoint.joining.keys import UNKNOWN
from evenpoint.joining.matching import Match, Matcher
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import is_known, is_metadata, is_unnamed
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import are_aliases, are_codes, holds_classes, holds_scores

ENOUGH_LABELS = 50  # documents; fewer may all differ by chance
ENOUGH_LINES = 20  # the same, where not even a header says that they are labels
ENOUGH_TO_DOUBT = 20  # documents; fewer may all be predicted rightly
MANY_SINGLE = 200  # classes of one document each; fewer may be the tail of a real scheme
MOST_GRADES = 30  # of a scale with fractions
TABLE_ROWS = 20
MOST_LABELS = 100  # of a typical document
_JOINERS = ("##", "||", "/", "+", "&", "@", "$", "\\", " ", "_", "-")
_SAMPLE = 200


def check_corpus(file: RoleTable, corpus: Corpus, gold_columns: Collection[str], exact_labels: bool) -> None:
    """Refuses documents that are no documents, and labels that are no classes."""
    _check_documents(file, corpus)
    listed = set(map(folded, [*file.reading.classes, *file.table.class_names.values()]))
    if exact_labels or (listed and listed.issuperset(map(folded, corpus.classes))):
        return
    _check_label_lists(file, corpus)
    if len(gold_columns) == 1:
        _check_classes(file, corpus, *gold_columns)
        _check_separators(file, corpus)


def _check_documents(file: RoleTable, corpus: Corpus) -> None:
    if (texts := file.table.texts) is None:
        return
    rows = np.unique(np.linspace(0, len(corpus) - 1, 7).astype(int))
    tables = rows[[_is_table(text) for text in texts.take(rows)]]
    if len(tables) * 2 > len(rows):
        name = corpus.ids_of(tables[:1])[0]
        cause = _("In {file}, “{name}” is a table of many rows, not one document. Open it, or the folder “{folder}”.")
        raise Refusal(cause.format(file=file.path, name=name, folder=posixpath.dirname(name) or file.path.name))


def _is_table(text: str) -> bool:
    lines = [line for line in text[:200_000].splitlines()[:100] if line.strip()]
    if len(lines) < TABLE_ROWS:
        return False
    for cell_break in (r"\S\t", r'"[^"]*"|(,)(?! )', r'^\{"'):
        breaks = Counter(sum(map(bool, re.findall(cell_break, line))) for line in lines)
        width, count = breaks.most_common(1)[0]
        if width and count >= 0.9 * len(lines):
            return True
    return False


def _check_label_lists(file: RoleTable, corpus: Corpus) -> None:
    if corpus.multi_label and np.median(counts := corpus.gold.per_document) >= MOST_LABELS:
        row = np.array([counts.argmax()])
        cause = _("In {file}, “{name}” would be one document with {count:,} labels. Open what it holds as a file.")
        raise Refusal(
            cause.format(file=file.path, name=cells.shortened(corpus.ids_of(row)[0]), count=counts.max()),
            _("If they really are its classes, use --exact-labels."),
            Question("exact_labels", file.path),
        )


def _check_classes(file: RoleTable, corpus: Corpus, column: str) -> None:
    codes = corpus.gold.codes
    guessed = is_unnamed(column) and not file.reading.gold
    if len(corpus) < ENOUGH_LINES or (len(corpus) < ENOUGH_LABELS and not guessed):
        return
    single = len(alone := np.flatnonzero(np.bincount(codes) == 1))
    some = [corpus.classes[code] for code in codes[:: len(codes) // _SAMPLE + 1]]
    sentences = [name for name in some if reads_as_sentence(name.rpartition(LEVEL_SEPARATOR)[2])]
    enough = np.count_nonzero(corpus.gold.per_document) >= ENOUGH_LABELS
    # A few common values, such as `null()` among dialogue acts, can hide that the rest hardly ever recur.
    scattered = not (corpus.multi_label and corpus.texts) and single > max(MANY_SINGLE, len(corpus.classes) / 2)
    if scattered or (len(codes) >= ENOUGH_LINES and single > (0.5 if enough else 0.9) * len(codes)):
        example = corpus.classes[alone[0]]
        cause = N_("{file}: most labels in “{column}” occur only once, such as “{label}”, so they are no classes.")
    elif enough and len(sentences) * 2 > len(some):
        example = sentences[0]
        cause = N_("{file}: the labels in “{column}” read like sentences, such as “{label}”, so they are no classes.")
    elif len(corpus.classes) > MOST_GRADES and cells.are_scores(some) and any(len(name) > 4 for name in some):
        example = max(some, key=len)
        cause = N_("{file}: the labels in “{column}” are measurements, such as “{label}”, so they are no classes.")
    else:
        return
    others = tuple(name for name in file.table.columns if name != column and _could_be_labels(file, name))
    text = _(cause).format(file=file.path, column=column, label=cells.shortened(example))
    kept = _("If they are classes after all, use --exact-labels.")
    if others:
        remedy, question = _("Name the column of gold labels with --gold."), Question("gold", file.path, others)
    elif guessed and len(file.table.columns) == 1:
        remedy = _('Name what stands between a text and its label with --separator, or use --text "#1" for bare texts.')
        question = Question("separator", file.path)
    else:
        remedy, question = "", Question("exact_labels", file.path)
    last = _("Failing that, save it as a table with a row for each document.")
    raise Refusal(text, join_sentences([remedy, kept, last]), question)


def _could_be_labels(file: RoleTable, name: str) -> bool:
    given = [cell for cell in cells.sample(file.table.columns[name]) if cell.strip()]
    return len(set(given)) < 0.9 * len(given) and not cells.are_scores(given)


def _check_separators(file: RoleTable, corpus: Corpus) -> None:
    """The usual separators have been tried by now."""
    if file.reading.label_separator or not file.table.ordered:
        return
    names = set(corpus.classes)
    for mark in _JOINERS:
        parts = {name: map(str.strip, name.split(mark)) for name in corpus.classes if mark in name}
        joined = [name for name in parts if names.issuperset(parts[name])]
        if len(joined) >= max(2, len(names) / 5):
            cause = _("{file}: labels such as {labels} are other labels joined by “{mark}”.")
            raise Refusal(
                cause.format(file=file.path, labels=cells.quoted(joined[:2]), mark=mark),
                _('Part them with --label-separator "{mark}", or keep them with --exact-labels.').format(mark=mark),
                Question("label_separator", file.path, (mark,)),
            )


def check_gold(
    corpus: Corpus, matcher: Matcher, match: Match, column: tuple[str, Labels] | None, classes: Sequence[str]
) -> Iterator[Finding]:
    """A file's own gold labels, given with their column's name, show whether the join is right."""
    file = matcher.file
    wrong, compared = differing(corpus, match.rows, column[1]) if column else (np.arange(0), 0)
    if match.on == "row" and not matcher.corpus.table.ordered and compared < len(match.rows) and not len(wrong):
        cause = _(
            "{file} cannot be joined by row, because documents in folders have no order. "
            "It needs a column of ids (each document's path), of texts or of gold labels."
        )
        raise Refusal(cause.format(file=file.path))
    if column is None or not len(wrong):
        return
    (name, gold), row = column, int(wrong[0])
    text = _(
        "{place}: the gold label is “{label}”, but “{other}” in the corpus. "
        "They differ in {count:,} of {compared:,} documents."
    ).format(
        place=file.table.place(row),
        label=" | ".join(classes[code] for code in gold.of(row)),
        other=" | ".join(classes[code] for code in corpus.gold.of(int(match.rows[row]))),
        count=len(wrong),
        compared=compared,
    )
    if match.on != "row" and len(wrong) * 10 <= compared:
        title = _("Other gold labels in {file}").format(file=file.path.name)
        documents = Selection(title, lambda: np.unique(match.rows[wrong]))
        yield Finding("gold-differs", join_sentences([text, _("The corpus's labels are used.")]), documents=documents)
        return
    if gold.codes.min() >= len(corpus.classes) and index_in(classes[gold.codes[0]]) is not None:
        raise Refusal(text, _("Name the indices in order with --classes."), Question("classes", file.path))
    cause = join_sentences([text, _("So the rows are in another order, or belong to another corpus.")])
    by_row = gold.documents != len(corpus) or not len(differing(corpus, np.arange(len(corpus)), gold)[0])
    if joins := tuple(join for join in matcher.other_joins(match.on) if join != "row" or by_row):
        raise matcher.ask_for_join(cause, joins)
    remedy = _("If the join is right and the corpus has been relabelled since, use --ignore {column}.")
    raise Refusal(cause, remedy.format(column=name), Question("ignored", file.path, (name,)))


def no_labels_refusal(file: RoleTable, predicts: bool) -> Refusal:
    """For predictions that have nothing to be judged against. `predicts` if they are in this very file."""
    taken = file.roles.taken if predicts else ()
    cause = _("{file} has no gold labels that are recognised as such.").format(file=file.path)
    remedy = _("Name a labelled corpus with --corpus.")
    if not predicts:
        remedy = _("Name a labelled corpus with --corpus, or open this one without predictions and label it.")
    if columns := tuple(name for name in file.table.columns if name not in taken and _could_be_labels(file, name)):
        remedy = _("Name their column with --gold ({columns}), or a labelled corpus with --corpus.")
    return Refusal(cause, remedy.format(columns=cells.quoted(columns)), Question("gold", file.path, columns))


def repeated_ids(corpus: Corpus) -> Iterator[Finding]:
    """For a corpus on whose ids nothing is joined."""
    if corpus.ids is None:
        return
    splits = 0 if corpus.splits is None else corpus.splits.codes
    again = pd.DataFrame({"id": corpus.ids, "split": splits}).duplicated(keep=False) & (corpus.ids != "")
    if len(rows := np.flatnonzero(again)):
        text = _("{count:,} documents share their id with another, such as “{id}”. Each counts as a document.")
        text = text.format(count=len(rows), id=cells.shortened(corpus.ids_of(rows[:1])[0]))
        yield Finding("repeated-ids", text, documents=Selection(_("Documents that share an id"), lambda: rows))


def repeated_runs(file: RoleTable, match: Match) -> Iterator[Finding]:
    if match.runs:
        text = _(
            "{file} has the same documents in {count:,} runs. A document's repeats are not counted as new evidence."
        )
        yield Finding("repeated-runs", text.format(file=file.path.name, count=len(match.runs.names.unique())), "info")


def empty_refusal(file: RoleTable, columns: Sequence[str], others: bool) -> Refusal:
    """For predictions that are all empty. `others` if the file has another model, or scores, to go on with."""
    cause = _("{file}: every prediction in {columns} is empty.").format(file=file.path, columns=cells.quoted(columns))
    cause = cause if columns else _("Every prediction in {file} is empty.").format(file=file.path)
    formulas = _("If they are formulas, nothing has calculated them: open the workbook in Excel and save it.")
    cause = join_sentences([cause, formulas if file.table.sheets or file.table.source.sheet else ""])
    if not others:
        return Refusal(cause)
    remedy = _("To go on with the other columns, use --ignore {column}.").format(column=columns[0])
    return Refusal(cause, remedy, Question("ignored", file.path, tuple(columns[:1])))


def unused_columns(file: RoleTable, used: Collection[str], matters: Callable[[str], bool]) -> list[Finding]:
    """Names the columns that no figure comes from though one could, unless the user has set them aside."""
    roles = file.roles
    skipped = {*used, *file.reading.ignored, roles.id, *file.text_columns, roles.split}
    names = [
        name
        for name, column in file.table.columns.items()
        if name not in skipped
        if (is_known(name) and holds_scores(column)) or name in roles.predicted or matters(name)
    ]
    text = ngettext(
        "The column {columns} of {file} holds classes, scores or texts, but is not used.",
        "The columns {columns} of {file} hold classes, scores or texts, but are not used.",
        len(names),
    ).format(columns=join_names([f"“{cells.shortened(name)}”" for name in names]), file=file.path.name)
    return [Finding("left-out", text, "info")] if names else []


def could_belong_to_corpus(file: RoleTable, gold_columns: Collection[str], name: str) -> bool:
    """Whether a column holds texts, or classes that are not just the gold labels under other names."""
    column = file.table.columns[name]
    if holds_classes(column) and not is_metadata(name):  # which is there to group by
        return not any(are_aliases(file.table, [name, gold]) for gold in gold_columns)
    return not is_metadata(name) and len(set(given := cells.sample(column))) > 1 and not are_codes(given, 0.5)


def doubtful_labels(file: RoleTable, corpus: Corpus, gold_columns: Collection[str]) -> Iterator[Finding]:
    """A stray second label, a header taken for a document, and a label that only fills the place of withheld ones."""
    gold, counts = corpus.gold, corpus.gold.per_class(len(corpus.classes))
    if corpus.multi_label and 0 < len(several := np.flatnonzero(gold.per_document > 1)) <= len(corpus) / 100:
        text = _("The corpus counts as multi-label, but documents with several labels are rare: {count:,}.")
        documents = Selection(_("Documents with several labels"), lambda: several)
        yield Finding("label-guessed", text.format(count=len(several)), documents=documents)
    if len(corpus) < ENOUGH_LABELS or corpus.multi_label or len(counts) < 2:
        return
    unheaded = file.reading.header is None and any(map(is_unnamed, gold_columns))
    starts = [row for row, _source in file.table.parts] or [0]
    for row, code in ((start, code) for start in starts if unheaded for code in gold.of(start)):
        if counts[code] <= len(starts) < np.median(counts):
            text = _("{place}: hardly any other row has the label “{label}”. If this is a header, use --header yes.")
            yield Finding("label-guessed", text.format(place=file.table.place(row), label=corpus.classes[code]))
    tested = gold.codes[np.asarray(corpus.splits == "test")[gold.rows]] if "test" in corpus.split_names else gold.codes
    if len(tested) >= ENOUGH_TO_DOUBT and (tested == tested[0]).all():
        text = _("Every test document has the label “{label}”. It may only stand in for labels that are withheld.")
        yield Finding("label-guessed", text.format(label=corpus.classes[tested[0]]))


def copy_of_gold(corpus: Corpus, match: Match, predicted: Labels, model: str) -> Iterator[Finding]:
    """Where a column of predicted labels is the gold labels throughout."""
    rows = _answerable(corpus, match, predicted.per_document > 0)
    some = rows[:200]  # which nearly always settle it
    if len(rows) >= ENOUGH_TO_DOUBT and all(
        predicted.take(these).equals(corpus.gold.take(match.rows[these])).all() for these in (some, rows)
    ):
        text = _(
            "{model} equals the gold labels on all {count:,} documents. "
            "That is more likely a copy of them than a model's predictions."
        )
        yield Finding("predictions-equal-gold", text.format(model=model, count=len(rows)), "serious", model=model)


def empty_predictions(corpus: Corpus, match: Match, given: Bools, model: str) -> Iterator[Finding]:
    """`given` are the file's rows that hold a prediction. In a multi-label task, an empty one is an answer."""
    if corpus.multi_label or given.all():
        return
    rows = _answerable(corpus, match, given)
    if len(empty := match.rows[rows[~given[rows]]]):
        text = ngettext(
            "{count:,} of {total:,} predictions of {model} is empty, and counts as wrong.",
            "{count:,} of {total:,} predictions of {model} are empty, and count as wrong.",
            len(empty),
        ).format(count=len(empty), total=len(rows), model=model)
        documents = Selection(_("Empty predictions"), lambda: np.unique(empty), model)
        yield Finding("empty-predictions", text, "warning", documents, model)


def _answerable(corpus: Corpus, match: Match, given: Bools) -> Ints:
    """The file's rows for labelled documents, in the splits for which it has any prediction."""
    wanted = (match.rows != UNKNOWN) & corpus.labelled[match.rows]
    if corpus.splits is not None and not given.all():
        splits = corpus.splits.codes[match.rows]
        wanted &= np.isin(splits, splits[wanted & given])
    return np.flatnonzero(wanted)
