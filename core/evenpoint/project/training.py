"""The built-in model as the open work holds it: trained on the edited corpus, and anew when the edits move on."""

from dataclasses import dataclass, replace

import numpy as np

from evenpoint.data.class_mapping import map_model
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Decision, DefineClass, Edit
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.text.builtin import built_in_model, cannot_learn, has_holdout, is_quick_to_train

MOST_UNLEARNT = 20  # decisions; a small corpus is learnt again sooner


@dataclass(frozen=True, eq=False)
class Trained:
    """The built-in model's predictions for every row of the edited corpus. None where it was not trained."""

    corpus: Corpus
    edits: tuple[Edit, ...]
    asked: bool  # so that size was no reason to leave it
    cross_validated: Model | None = None
    baseline: Model | None = None  # trained on `train` alone where there is a `test`

    @classmethod
    def on(cls, corpus: Corpus, edits: tuple[Edit, ...], asked: bool, as_baseline: bool = True) -> "Trained":
        if cannot_learn(corpus) or not (asked or is_quick_to_train(corpus)):
            return cls(corpus, edits, asked)
        model = built_in_model(corpus, holdout=False)
        baseline = built_in_model(corpus, holdout=True) if as_baseline and has_holdout(corpus) else model
        return cls(corpus, edits, asked, model, baseline)

    def fits(self, edits: tuple[Edit, ...]) -> bool:
        """Single decisions leave it of use. Merged classes or a new split do not."""
        return bulk_edits(edits) == bulk_edits(self.edits)

    def is_behind(self, edits: tuple[Edit, ...]) -> bool:
        patience = min(MOST_UNLEARNT, int(self.corpus.labelled.sum()) // 10) if self.baseline else 0
        return not self.fits(edits) or abs(len(edits) - len(self.edits)) > patience


def bulk_edits(edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
    """Those that change the corpus other than by one decision."""
    return tuple(edit for edit in edits if not isinstance(edit, Decision | DefineClass))


def add_built_in(evaluation: Evaluation, trained: Trained, shown: Model | None) -> Evaluation:
    """With the cross-validated model as the second opinion, and `shown` beside the user's models."""
    # A queue is made before any decision, and so may lack classes that the model has learnt from those.
    classes = tuple(dict.fromkeys((*evaluation.classes, *trained.corpus.classes)))
    code_of = {name: code for code, name in enumerate(classes)}
    codes = np.array([code_of[name] for name in trained.corpus.classes], dtype=np.int32)
    models, multi_label = evaluation.models, evaluation.multi_label
    if shown and evaluation.corpus.labelled.any():
        name = shown.name + "*" * any(model.name == shown.name for model in models)
        own = replace(map_model(shown, codes, multi_label), name=name)
        every_row = np.array_equal(evaluation.rows, np.arange(len(trained.corpus)))
        models += (own if every_row else own.take(evaluation.rows),)
    opinion = trained.cross_validated and map_model(trained.cross_validated, codes, multi_label)
    return replace(evaluation, classes=classes, models=models, cross_validated=opinion)
