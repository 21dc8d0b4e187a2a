"""Applying a scope: which documents are looked at, and on which of them the models are judged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from evenpoint.analysis.filtering import apply_filter, conditions_in_words
from evenpoint.base.arrays import Bools, run_starts
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.settings import ALL_SPLITS, Scope
from evenpoint.data.splits import split_title


@dataclass(frozen=True, eq=False)
class Scoped:
    """An evaluation within a scope."""

    documents: Bools  # by row of the corpus, whether or not they have labels and predictions
    judged: Evaluation
    tuned_on: Evaluation  # where a rule chooses thresholds


def apply_scope(evaluation: Evaluation, scope: Scope) -> Scoped:
    corpus = evaluation.corpus
    shown = [model for model in evaluation.models if model.name not in scope.hidden_models]
    in_split = _in_split(evaluation, scope.split)
    wanted, findings = in_split & corpus.labelled, []
    if scope.split is None and evaluation.models:
        # By default a model is judged neither on what it has learnt from, nor on what its thresholds were chosen on.
        wanted &= _covered(evaluation, shown)
        if scope.tune_on:
            wanted &= ~_in_split(evaluation, scope.tune_on)
            if not wanted.any():
                message = _("All predictions are for the split “{split}”, so none is left to judge the thresholds on.")
                raise Refusal(message.format(split=scope.tune_on))
        held_out = corpus.held_out(wanted, prefer_test=bool(scope.tune_on))
        own = [model for model in shown if not model.built_in]
        if own and (wanted & ~held_out & corpus.in_split("train") & _covered(evaluation, own)).any():
            findings.append(_train_left_out(corpus, held_out))
        wanted = held_out
    rows, places = apply_filter(evaluation, scope.where)
    keep = wanted[evaluation.rows] & places
    if scope.where and not (keep if evaluation.models else in_split & rows).any():
        conditions = join_names(conditions_in_words(evaluation, scope.where))
        raise Refusal(_("There is no document to evaluate where {conditions}.").format(conditions=conditions))
    judged = tuned_on = _drop_missing(evaluation, keep, shown, findings)
    if scope.tune_on:
        tuning = _in_split(evaluation, scope.tune_on) & corpus.labelled
        tuned_on = _drop_missing(evaluation, tuning[evaluation.rows] & places, shown, [])
    return Scoped(in_split & rows, judged, tuned_on)


def _in_split(evaluation: Evaluation, split: str | None) -> Bools:
    corpus = evaluation.corpus
    if split in evaluation.split_names:
        return corpus.in_split(split) & corpus.kept
    if split in (None, ALL_SPLITS):
        return corpus.kept
    message = _("No document of {corpus} is evaluated in a split named “{split}”.")
    raise Refusal(message.format(corpus=corpus.name, split=split))


def _covered(evaluation: Evaluation, models: list[Model]) -> Bools:
    """The documents of the splits that these models have predictions for."""
    corpus, absent = evaluation.corpus, [model.absent for model in models if model.absent is not None]
    if corpus.splits is None:
        return corpus.kept
    rows = evaluation.rows[~np.logical_and.reduce(absent)] if models and len(absent) == len(models) else evaluation.rows
    return np.isin(corpus.splits.codes, np.unique(corpus.splits.codes[rows]))


def _drop_missing(evaluation: Evaluation, keep: Bools, shown: list[Model], findings: list[Finding]) -> Evaluation:
    """These documents, less those that the policy on missing predictions leaves out."""
    findings = [*findings, *_report_missing(evaluation, keep, shown)]
    documents = int(np.count_nonzero(keep))
    for model in shown:
        if model.absent is not None and evaluation.missing != "wrong":
            keep = keep & ~model.absent
    if evaluation.models and not keep.any():
        raise Refusal(_("No labelled document of {corpus} is left to evaluate.").format(corpus=evaluation.corpus.name))
    judged = evaluation.where(keep)

    def counted(model: Model) -> Model:
        joined = len(judged) - (0 if model.absent is None else int(np.count_nonzero(model.absent)))
        return replace(model, join=replace(model.join, joined=joined, wanted=documents)) if model.join else model

    return replace(judged, models=tuple(map(counted, judged.models)), findings=(*judged.findings, *findings))


def _report_missing(evaluation: Evaluation, keep: Bools, shown: list[Model]) -> Iterator[Finding]:
    text = _("{file} has no prediction for {count:,} of {wanted:,} documents. They are left out for every model.")
    if evaluation.missing == "wrong":
        text = _("{file} has no prediction for {count:,} of {wanted:,} documents. They count as errors.")
    for model in {model.source or model.name: model for model in shown}.values():
        if model.absent is not None and len(rows := evaluation.rows[model.absent & keep]):
            file = model.source.path.name if model.source else model.name
            title = _("Documents without a prediction in {file}").format(file=file)
            documents = Selection(title, rows[run_starts(rows)].copy)
            facts = {"file": file, "count": len(rows), "wanted": int(np.count_nonzero(keep))}
            yield Finding("missing-predictions", text.format(**facts), documents=documents)


def _train_left_out(corpus: Corpus, judged: Bools) -> Finding:
    text = _(
        "The predictions cover the training documents too, which a model may know by heart. Only {splits} is judged. "
        "For cross-validated predictions, choose all splits."
    )
    splits = [split_title(name) for name in corpus.split_names if (judged & corpus.in_split(name)).any()]
    return Finding("train-left-out", text.format(splits=join_names(splits) or _("the rest")), "info")
