"""Evenpoint's own classifier: a baseline, and a second opinion on a corpus that has no predictions."""

import numpy as np

from evenpoint.base.arrays import Bools
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import BUILT_IN, Model
from evenpoint.data.scores import ScoreColumn, Scores

FEWEST_LABELLED = 10
MOST_SCORES, MOST_DOCUMENTS = 100_000_000, 2_000_000  # a score for each document and class
UNASKED_SCORES, UNASKED_DOCUMENTS, UNASKED_CHARACTERS = 20_000_000, 200_000, 50_000_000


def cannot_learn(corpus: Corpus) -> str:
    """Why the built-in model cannot be trained on this corpus, or nothing."""
    if corpus.texts is None:
        return _("The built-in model needs the documents' texts, and {corpus} has none.").format(corpus=corpus.name)
    if not _can_train_on(corpus, corpus.labelled):
        message = _("The built-in model needs at least {count} labelled documents, in two classes or more.")
        return message.format(count=FEWEST_LABELLED)
    if len(corpus) > MOST_DOCUMENTS or len(corpus) * len(corpus.classes) > MOST_SCORES:
        message = _("The built-in model takes at most {documents:,} documents, and {scores:,} documents × classes.")
        return message.format(documents=MOST_DOCUMENTS, scores=MOST_SCORES)
    return ""


def is_quick_to_train(corpus: Corpus) -> bool:
    """Whether training takes no more than about a minute. It reads the texts, if they are few enough."""
    if cannot_learn(corpus) or len(corpus) > UNASKED_DOCUMENTS or len(corpus) * len(corpus.classes) > UNASKED_SCORES:
        return False
    return corpus.texts is not None and int(corpus.texts.profile.lengths.sum()) <= UNASKED_CHARACTERS


def has_holdout(corpus: Corpus) -> bool:
    train, test = (corpus.labelled & corpus.in_split(name) for name in ("train", "test"))
    return bool(test.any()) and _can_train_on(corpus, train)


def built_in_model(corpus: Corpus, holdout: bool) -> Model:
    """Answers every row out of sample. With `holdout`, and train and test splits, it learns from train alone."""
    from evenpoint.text.training import score_out_of_sample  # SciPy is slow to load

    if cause := cannot_learn(corpus):
        raise Refusal(cause)
    assert corpus.texts is not None
    training = corpus.labelled & corpus.in_split("train") if holdout and has_holdout(corpus) else corpus.labelled
    chances = score_out_of_sample(corpus.texts, corpus.gold, len(corpus.classes), corpus.multi_label, training)
    scores = Scores(len(corpus), {code: ScoreColumn(column.astype(float)) for code, column in enumerate(chances.T)})
    predicted = scores.reaching(dict.fromkeys(scores.columns, 0.5)) if corpus.multi_label else scores.top()
    return Model(BUILT_IN, predicted, scores, built_in=True)


def _can_train_on(corpus: Corpus, documents: Bools) -> bool:
    classes = np.count_nonzero(np.bincount(corpus.gold.codes[documents[corpus.gold.rows]]))
    return bool(documents.sum() >= FEWEST_LABELLED and classes >= (1 if corpus.multi_label else 2))
