"""The labels most likely to be wrong, by the models' pooled opinion and by copies that are labelled otherwise."""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.audit import audit
from evenpoint.analysis.checkup import check_up
from evenpoint.base.arrays import Floats, Ints, pair_keys, run_starts
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.base.progress import in_parallel, step
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.labels import Labels
from evenpoint.review.candidates import ModelEvidence, candidates
from evenpoint.review.noise import MOST_RATE, MultiLabelNoise, SingleLabelNoise
from evenpoint.review.queue import Advice, Names, Queue, join_labels, name_with_chance, names_of, set_numbers

KEY = "suspects"
FIT_ON = 20_000  # documents; more would only be slower
CHUNK = 10_000
LARGE = 200_000  # documents; among more, only the disputed are judged, and between fewer classes


class LabelQuality:
    """How likely each evaluated document's label is to be wrong, by all the models together."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        doing = _("Weighing the models")
        step(doing)
        large = len(evaluation) > LARGE
        evidences = in_parallel(lambda model: ModelEvidence(model, evaluation, 3 if large else 8), evaluation.models)
        self.predictions = [evidence.predicted for evidence in evidences]
        disputed = np.zeros(len(evaluation), dtype=bool)
        for predicted in self.predictions:
            # Predicting nothing casts no doubt.
            disputed |= ~predicted.equals(evaluation.gold) & (evaluation.multi_label | (predicted.per_document > 0))
        # Bare labels rank the disputes, but cannot tell how often the model is the one that is right.
        self.scored = any(model.scores is not None for model in evaluation.models)
        every = self.scored and not large and len(evaluation.classes) > 1
        absent = [model.absent for model in evaluation.models if model.absent is not None]
        unjudged = len(absent) == len(evaluation.models) and np.all(absent, axis=0)
        self.positions = np.flatnonzero((disputed | every) & np.logical_not(unjudged))  # in the evaluation
        self.disputed = disputed[self.positions]
        self.doubt = np.zeros(len(self.positions))
        self._suggested: list[Labels] = []
        if not len(self.positions):
            return
        sample = np.sort(np.random.default_rng(0).choice(len(evaluation), min(len(evaluation), FIT_ON), replace=False))
        pairs, calibrated = candidates(evaluation, evidences, sample), all(each.built_in for each in evaluation.models)
        noise = MultiLabelNoise(pairs) if evaluation.multi_label else SingleLabelNoise(pairs, calibrated)
        chunks = (self.positions[start : start + CHUNK] for start in range(0, len(self.positions), CHUNK))
        doubts = in_parallel(lambda chunk: noise.judge(candidates(evaluation, evidences, chunk)), chunks, doing)
        doubt, for_counting = np.concatenate([(each.doubt, each.for_counting) for each in doubts], axis=1)
        # The one's order, the other's values.
        self.doubt = np.sort(for_counting)[np.searchsorted(np.sort(doubt), doubt)]
        self._suggested = [each.suggested for each in doubts]

    def advice(self, index: int) -> Advice:
        """For the document at `positions[index]`."""
        position, classes = int(self.positions[index]), self.evaluation.classes
        suggested = self._suggested[index // CHUNK].names(index % CHUNK, classes)
        gold = self.evaluation.gold.names(position, classes)
        by_label: dict[Names, list[str]] = {suggested: []}
        for model, predicted in zip(self.evaluation.models, self.predictions, strict=True):
            name = name_with_chance(model, position, predicted.of(position).tolist())
            by_label.setdefault(predicted.names(position, classes), []).append(name)
        sentences = []
        if self.evaluation.multi_label:
            by_label = {labels: models for labels, models in by_label.items() if models}
            if missing := tuple(name for name in suggested if name not in gold):
                sentences.append(_("Perhaps missing: “{label}”.").format(label=join_labels(missing)))
            if extra := tuple(name for name in gold if name not in suggested):
                sentences.append(_("Perhaps wrong: “{label}”.").format(label=join_labels(extra)))
        for labels, models in by_label.items():
            if not models:
                sentence = _("If the label is wrong, “{label}” is the likeliest class.")
            elif labels == gold:
                sentence = ngettext("{models} agrees with the label.", "{models} agree with the label.", len(models))
            elif labels:
                sentence = ngettext("{models} predicts “{label}”.", "{models} predict “{label}”.", len(models))
            else:
                sentence = ngettext("{models} gives no label.", "{models} give no label.", len(models))
            sentences.append(sentence.format(models=join_names(models), label=join_labels(labels)))
        return Advice(suggested, join_sentences(sentences))


def find_outvoted(corpus: Corpus) -> tuple[Ints, Ints, Floats]:
    """Copies of a text whose labels are no more common among its copies than some other labels.

    For each, its row, the row of a copy with the commonest other labels, and the share of the copies against it.
    """
    if (found := audit(corpus)) is None or not len(rows := found.conflicting):
        return np.empty(0, dtype=int), np.empty(0, dtype=int), np.empty(0)
    text = np.cumsum(run_starts(found.text_group[rows])) - 1
    by_label = pair_keys(text, set_numbers(corpus.gold.take(rows)))
    member, group, size = np.unique(by_label, return_index=True, return_inverse=True, return_counts=True)[1:]
    ranked = np.lexsort((-size, text[member]))
    top = np.flatnonzero(run_starts(text[member][ranked]))[text]
    rival = np.where(ranked[top] == group, ranked[top + 1], ranked[top])
    keep = size[group] <= size[rival]
    return rows[keep], rows[member[rival]][keep], (1 - size[group] / np.bincount(text)[text])[keep]


def suspects(quality: LabelQuality) -> Queue:
    """It runs on past the likely ones, for those who want to; its `chances` say when to stop."""
    evaluation, corpus = quality.evaluation, quality.evaluation.corpus
    outvoted, rivals, against = find_outvoted(corpus)
    doubt, disputed = np.zeros(len(corpus)), np.zeros(len(corpus), dtype=bool)
    judgement, rival = np.full(len(corpus), -1), np.full(len(corpus), -1)
    ascending = np.argsort(quality.doubt)  # a document that recurs across runs keeps its worst
    judged = evaluation.rows[quality.positions[ascending]]
    doubt[judged], judgement[judged] = quality.doubt[ascending], ascending
    disputed[evaluation.rows[quality.positions[quality.disputed]]] = True
    rival[outvoted] = rivals
    upheld = bool(evaluation.models) & ~disputed[outvoted]
    doubt[outvoted] += (1 - doubt[outvoted]) * against * np.where(upheld, 0.5, 1)
    rows = np.flatnonzero((judgement >= 0) | (rival >= 0))
    rows = rows[np.argsort(-doubt[rows], kind="stable")]
    rows = rows[disputed[rows] | (rival[rows] >= 0) | (np.arange(1, len(rows) + 1) <= MOST_RATE * len(rows))]

    def advise(place: int) -> Advice:
        row = rows[place]
        advice = quality.advice(int(judgement[row])) if judgement[row] >= 0 else Advice()
        if (copy := int(rival[row])) < 0:
            return advice
        labels, reason = names_of(corpus, copy), _("Document {id} has the same text and is labelled “{label}”.")
        reason = reason.format(id=corpus.ids_of(np.array([copy]))[0], label=join_labels(labels))
        return Advice(labels, f"{reason} {advice.reason}".strip(), copy=copy)

    if len(rows):
        about = _("The labels most likely to be wrong come first.")
    elif evaluation.models:
        about = _("No label is in doubt: the models agree with them all, and no copies of a text conflict.")
    else:
        about = _("No copies of a text conflict. To find more, add predictions or turn on the built-in model.")
    return Queue(KEY, rows, about, advise, chances=doubt[rows] if quality.scored else None)


def wrong_labels(analysis: Analysis) -> Queue | None:
    """By the built-in model alone. None without it."""
    checkup = check_up(analysis)
    return analysis.cache(_suspects_of, checkup.evaluation) if checkup and checkup.evaluation is not None else None


def _suspects_of(evaluation: Evaluation) -> Queue:
    return suspects(LabelQuality(evaluation))
