"""What the rest of the corpus says about one document: its similar documents, and the words that speak for a class."""

from dataclasses import dataclass

from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Names
from evenpoint.data.settings import Settings
from evenpoint.review.queue import join_labels, names_of
from evenpoint.text.builtin import cannot_learn, is_quick_to_train

Spans = tuple[tuple[int, int], ...]  # in characters
MOST_SIMILAR = 8
SIMILAR_SHOWN = 160  # characters of each


@dataclass(frozen=True)
class Hints:
    """What the rest of the corpus says about one document.

    All empty where the corpus has too few labels to tell, or too many texts to read unasked.
    """

    for_label: Spans = ()
    for_suggestion: Spans = ()
    similar: tuple[tuple[str, str], ...] = ()  # the labels and the beginning of each, the closest first


def find_hints(corpus: Corpus, row: int, suggested: Names | None, settings: Settings, with_similar: bool) -> Hints:
    """Words are marked only for the classes in which the label and the suggestion differ."""
    asked = settings.asks_for_texts
    if corpus.texts is None or cannot_learn(corpus) or not (asked or is_quick_to_train(corpus)):
        return Hints()
    from evenpoint.text.features import most_similar  # SciPy is slow to load
    from evenpoint.text.telling import spans_for

    def spans(codes: list[int], rivals: list[int]) -> Spans:
        rival = rivals[0] if rivals and not corpus.multi_label else None
        return tuple(span for code in codes for span in spans_for(corpus, row, code, rival))

    labels = names_of(corpus, row)
    suggested = labels if suggested is None else suggested
    given, offered = (
        [corpus.classes.index(name) for name in ours if name not in theirs and name in corpus.classes][:3]
        for ours, theirs in ((labels, suggested), (suggested, labels))
    )
    rows = most_similar(corpus.texts, row, corpus.labelled)[:MOST_SIMILAR].tolist() if with_similar else []
    similar = tuple((join_labels(names_of(corpus, other)), _shorten(corpus.texts.at(other))) for other in rows)
    return Hints(spans(given, offered), spans(offered, given), similar)


def _shorten(text: str) -> str:
    line = " ".join(text[: 4 * SIMILAR_SHOWN].split())
    return line if len(line) <= SIMILAR_SHOWN else f"{line[:SIMILAR_SHOWN]}…"
