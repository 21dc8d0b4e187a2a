"""Which of two classes is the positive one, where neither the user nor the scores say."""

from collections.abc import Sequence

from evenpoint.base.spelling import folded
from evenpoint.data.corpus import Corpus

# The conventional positive classes, each with its usual opposite.
OPPOSITES = {"1": "0", "true": "false", "yes": "no", "pos": "neg", "positive": "negative", "正": "负", "是": "否"}
OPPOSITES |= {"正面": "负面", "正类": "负类", "正例": "负例", "阳性": "阴性"}


def conventional(names: Sequence[str]) -> int | None:
    found = [code for code, name in enumerate(names[:2]) if folded(name) in OPPOSITES]
    return found[0] if len(found) == 1 else None


def rarer(corpus: Corpus) -> int:
    """Of two classes of one size, the last by name."""
    first, second = corpus.gold.per_class(2)
    return int(second <= first)
