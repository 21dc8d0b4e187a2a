"""From a prediction file's labels to the corpus's classes, by class lists and the user's mapping."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from evenpoint.base import limits
from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, join_sentences
from evenpoint.base.spelling import folded, index_in, is_integer, tidied
from evenpoint.data.answer_text import ClassFinder
from evenpoint.data.inputs import Inputs
from evenpoint.data.vocabulary import Vocabulary, tally
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import listed_name, with_class_names
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.score_columns import is_matrix

_INNER_GAPS = re.compile(r"(?<=\w)[\W_]+(?=\w)")


class Renaming:
    """Gives the labels of one prediction file the names that the corpus has for them."""

    def __init__(
        self, file: RoleTable, corpus_file: RoleTable, classes: tuple[str, ...], vocabulary: Vocabulary, inputs: Inputs
    ) -> None:
        self._file, self._classes, self._vocabulary, self._exact = file, classes, vocabulary, inputs.exact_labels
        self._mapping = {vocabulary.key(old): new for old, new in inputs.mapping}
        self._lists = [names for names in (corpus_file.class_names, file.class_names) if names]
        self._corpus_file = corpus_file
        self._listed = set(map(folded, file.reading.classes))
        self.finder = ClassFinder([*classes, *file.reading.classes, *dict(inputs.mapping)], self._is_known)

    def _is_known(self, spelling: str) -> bool:
        return self._vocabulary.key(spelling) in self._mapping or self.is_class(spelling)

    def is_class(self, spelling: str) -> bool:
        """Whether a label is, or will be renamed to, a class of the corpus or of the user's list."""
        index = index_in(spelling)
        if folded(spelling) in self._listed or (index is not None and index < len(self._listed)):
            return True
        options = (self.mapped(spelling), *(listed_name(spelling, names) for names in self._lists))
        return any(name and self._in_corpus(name) for name in options)

    def class_in_header(self, spelling: str) -> str:
        """Scripts write the class `very good` into a column's name as `very_good`, and R as `very.good`."""
        if self._exact or not _INNER_GAPS.search(spelling) or self.is_class(spelling):
            return spelling
        alike = self._by_words.get(_words(spelling), [])
        return alike[0] if len(alike) == 1 else spelling

    @cached_property
    def _by_words(self) -> dict[str, list[str]]:
        """The classes that the header does not name as they are."""
        named = set(map(folded, self._file.header_classes))
        found: dict[str, list[str]] = {}
        for name in self._classes:
            if folded(name) not in named:
                found.setdefault(_words(name), []).append(name)
        return found

    def mapped(self, spelling: str) -> str:
        return self._mapping.get(self._vocabulary.key(spelling), spelling) if self._mapping else spelling

    def renamed(self, spellings: list[str], counts: Sequence[int], listed: bool = False) -> list[str]:
        """Refuses labels that cannot be meant as the corpus's. Those that were `listed` by the user are no indices."""
        limits.CLASSES.check(len(spellings), self._file.path)
        classes, beside = () if listed else self._file.reading.classes, self._corpus_file.labels_as_written
        names = with_class_names(spellings, classes, self._file.table, gold=False, beside=beside)
        for class_list in self._lists:
            names = self._by_list(names, class_list)
        if self._mapping:  # which may speak of a label as it is written, or as it is listed
            pairs = zip(spellings, names, strict=True)
            names = [self.mapped(old if self._vocabulary.key(old) in self._mapping else new) for old, new in pairs]
        if not self._exact:
            self._check_shared(names, counts, decided=names != spellings or bool(self._listed))
        return names

    def codes(self, names: list[str]) -> Ints:
        """Of the classes that have scores."""
        names = self.renamed(list(map(self.class_in_header, names)), [1] * len(names), is_matrix(self._file))
        return self._vocabulary.learn(names)

    def _in_corpus(self, spelling: str) -> bool:
        code = self._vocabulary.code(spelling)
        return code is not None and code < len(self._classes)

    def _by_list(self, names: list[str], class_list: Mapping[str, str]) -> list[str]:
        """A list that merely lies beside the file counts only if it leads to the corpus's classes."""
        if "0" not in class_list and 0 in map(index_in, names):  # they count from 0, and the list from 1
            return names
        found = {name: new for name in names if not self._in_corpus(name) and (new := listed_name(name, class_list))}
        return [found.get(name, name) for name in names] if any(map(self._in_corpus, found.values())) else names

    def _check_shared(self, names: list[str], counts: Sequence[int], decided: bool) -> None:
        used = tally(map(tidied, names), counts)
        labels, classes = [name for name, count in used.most_common() if name and count], self._classes
        strays = [name for name in labels if not self._in_corpus(name)]
        if strays and strays == labels:
            cause = _("{file} has none of the corpus's classes. It has {labels}; the corpus has {classes}.")
        elif strays and not decided and len(labels) == len(classes) and all(map(is_integer, [*labels, *classes])):
            cause = _("{file} numbers its classes {labels}, but the corpus numbers them {classes}.")
            labels.sort(key=int)
        else:
            return
        shown = join_names(list(map(cells.shortened, labels)))
        remedy = _("Give each label its class with --map LABEL=CLASS.")
        if _are_indices(labels) or (_are_indices(classes) and not all(map(is_integer, labels))):
            remedy = _("Name the indices in order with --classes, or give each its class with --map LABEL=CLASS.")
        kept = _("If they are meant as they are, use --exact-labels.") if strays != labels else ""
        if strays == labels and len(self._file.roles.predicted) > 1:
            kept = _("If only some columns are predictions, name them with --predicted.")
        if strays == labels and not self._file.reading.gold and (other := self._column_holding(labels)):
            remedy = _('If “{column}” holds the gold labels, name it: --gold "{column}".').format(column=other)
        raise Refusal(
            cause.format(file=self._file.path, labels=shown, classes=join_names(classes)),
            join_sentences([remedy, kept]),
            Question("mapping", self._file.path, tuple(labels)),
        )

    def _column_holding(self, labels: list[str]) -> str | None:
        """A column of the corpus without a role that has the predicted names, as a second task's labels would."""
        file, wanted = self._corpus_file, set(map(folded, labels[:2]))
        for name, column in file.table.columns.items() if not _are_indices(labels) else ():
            if name not in file.roles.taken and wanted <= set(map(folded, cells.sample(column))):
                return name
        return None


def _are_indices(labels: Sequence[str]) -> bool:
    return all(index_in(label) is not None for label in labels)


def _words(spelling: str) -> str:
    return _INNER_GAPS.sub(" ", folded(spelling))
