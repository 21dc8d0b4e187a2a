"""What reading the texts shows about a corpus: near-duplicates, telling words and classes that overlap."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.filtering import conditions_in_words
from evenpoint.analysis.result import Result
from evenpoint.analysis.weak_slices import WeakSlice, find_slices
from evenpoint.base.arrays import Floats, Ints, pair_keys
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.settings import ResultSettings, Settings
from evenpoint.metrics.confusion import entries
from evenpoint.text.near_duplicates import NONE, find_near_duplicates

if TYPE_CHECKING:
    from evenpoint.text.telling import Background

UNASKED_DOCUMENTS, UNASKED_CHARACTERS = 50_000, 10_000_000  # about a second's work
MOST_CLASSES_WITH_WORDS = 300  # the largest
MOST_OVERLAPS = 10
LEAST_OVERLAP, FEWEST_MIXED = 0.03, 5
DISBELIEVED = 0.1  # the probability below which a label counts as doubted


@dataclass(frozen=True, eq=False)
class NearPairs:
    """Documents, each with one of its near-duplicates."""

    rows: Ints
    partners: Ints
    jaccard: Floats


@dataclass(frozen=True, eq=False)
class ClassOverlap:
    """Two classes that the built-in model takes for each other."""

    codes: tuple[int, int]
    mixed: Ints  # rows
    share: float  # of the two classes' documents
    telling: tuple[list[str], list[str]]  # each one's words against the other
    shared: list[str]  # the words of both against the rest


def is_small(corpus: Corpus) -> bool:
    """Whether its texts are searched without being asked."""
    texts = corpus.texts
    return len(corpus) <= UNASKED_DOCUMENTS and (texts is None or texts.profile.lengths.sum() <= UNASKED_CHARACTERS)


def reads_texts(evaluation: Evaluation, settings: Settings | ResultSettings) -> bool:
    asked = settings.asks_for_texts or evaluation.cross_validated is not None
    return evaluation.corpus.texts is not None and bool(asked or is_small(evaluation.corpus))


def check_up(analysis: Analysis) -> "Checkup | None":
    """None for a corpus without texts, and for a large one until it is asked for."""
    evaluation = analysis.evaluation
    if not reads_texts(evaluation, analysis.settings):
        return None
    return analysis.cache(Checkup, evaluation.corpus, evaluation.classes, evaluation.cross_validated)


def without_leaks(analysis: Analysis, result: Result) -> Result | None:
    """On the documents that have not leaked, if there are both those and others."""
    if (checkup := check_up(analysis)) is None or checkup.near_leaks is None or not len(checkup.near_leaks.rows):
        return None
    leaked = np.isin(result.evaluation.rows, checkup.near_leaks.rows)
    return result.within(result.evaluation.where(~leaked)) if 0 < leaked.sum() < len(leaked) else None


class Checkup:
    """What reading the whole corpus's texts shows.

    What needs the built-in model is None or empty without it.
    """

    def __init__(self, corpus: Corpus, classes: tuple[str, ...], opinion: Model | None) -> None:
        assert corpus.texts is not None
        self.corpus, self._texts, self._classes, self._opinion = corpus, corpus.texts, classes, opinion

    @cached_property
    def near_leaks(self) -> NearPairs | None:
        """The test documents with a near-duplicate in train. None where the search was given up."""
        return self._pairs([("test", "train")])

    @cached_property
    def near_duplicates(self) -> NearPairs | None:
        """Those with one in their own split."""
        return self._pairs([(name, name) for name in (*self.corpus.split_names, None)])

    @cached_property
    def class_words(self) -> dict[int, list[str]]:
        """By code, of the classes that have any."""
        largest, words = np.argsort(-self.corpus.class_sizes, kind="stable")[:MOST_CLASSES_WITH_WORDS], {}
        for code in sorted(largest.tolist()):
            step()
            words[code] = self._background.telling_words(self.corpus.gold.members(code), 8)
        return {code: found for code, found in words.items() if found}

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """Of the built-in model, on every labelled document."""
        if self._opinion is None:
            return None
        whole = Evaluation(self.corpus, np.arange(len(self.corpus)), self._classes, (self._opinion,))
        return whole.where(self.corpus.labelled)

    @cached_property
    def overlaps(self) -> list[ClassOverlap]:
        """The worst first."""
        if (evaluation := self.evaluation) is None or (predicted := evaluation.models[0].predicted) is None:
            return []
        sizes = self.corpus.class_sizes
        places, gold, taken = entries(evaluation.gold, predicted, len(self._classes))
        errors = (gold != taken) & (np.maximum(gold, taken) < len(sizes))
        rows = evaluation.rows[places[errors]]
        keys = pair_keys(np.minimum(gold, taken), np.maximum(gold, taken))[errors]
        pairs, counts = np.unique(keys, return_counts=True)
        shares = counts / (sizes[pairs >> 32] + sizes[pairs & 0xFFFFFFFF])
        worst = np.flatnonzero((counts >= FEWEST_MIXED) & (shares >= LEAST_OVERLAP))
        worst = worst[np.argsort(-shares[worst], kind="stable")[:MOST_OVERLAPS]]
        return [self._overlap(int(pairs[at]), np.unique(rows[keys == pairs[at]]), float(shares[at])) for at in worst]

    @cached_property
    def piles(self) -> list[WeakSlice]:
        """The values of the user's columns where doubted labels pile up. Their `places` are rows of the corpus."""
        if (evaluation := self.evaluation) is None or not self.corpus.columns:
            return []
        model, gold, rows = evaluation.models[0], evaluation.gold, evaluation.rows
        assert model.scores is not None and model.predicted is not None
        doubted = np.zeros(len(evaluation), dtype=bool)
        for code, column in model.scores.columns.items():
            chances, given = column.dense(len(evaluation)), gold.has(code)
            doubted |= np.where(given, chances < DISBELIEVED, evaluation.multi_label & (chances > 1 - DISBELIEVED))
        found = find_slices(evaluation, doubted & ~model.predicted.equals(gold), model.predicted, in_texts=False)
        return [replace(each, places=rows[each.places], failed=rows[each.failed]) for each in found]

    def in_words(self, pile: WeakSlice) -> str:
        assert self.evaluation is not None
        return conditions_in_words(self.evaluation, [pile.where])[0]

    @cached_property
    def _background(self) -> "Background":
        from evenpoint.text.telling import Background  # SciPy is slow to load

        return Background(self._texts, np.flatnonzero(self.corpus.labelled))

    def _overlap(self, key: int, mixed: Ints, share: float) -> ClassOverlap:
        codes = key >> 32, key & 0xFFFFFFFF
        one, other = (self.corpus.gold.members(code) for code in codes)
        one, other = np.setdiff1d(one, other), np.setdiff1d(other, one)
        both = self._background.narrowed(np.append(one, other))
        telling = both.telling_words(one, 4), both.telling_words(other, 4)
        return ClassOverlap(codes, mixed, share, telling, self._background.shared_words(one, other, 4))

    def _pairs(self, splits: list[tuple[str | None, str | None]]) -> NearPairs | None:
        corpus, search = self.corpus, find_near_duplicates(self._texts)
        unsplit = corpus.kept & (corpus.splits is None or corpus.splits.codes < 0)
        partners = np.full(len(corpus), NONE)
        for pair in splits if search.complete else ():
            of, among = (unsplit if name is None else corpus.in_split(name) & corpus.kept for name in pair)
            partners = np.maximum(partners, search.partners(of, among))
        rows = np.flatnonzero(partners != NONE)
        rows = rows[np.argsort(search.group[rows], kind="stable")]
        return NearPairs(rows, partners[rows], search.jaccard(rows, partners[rows])) if search.complete else None
