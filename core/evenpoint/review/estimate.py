"""How many wrong labels a queue holds and when to stop, in the light of what has been checked."""

import numpy as np

from evenpoint.base.arrays import Bools, Floats
from evenpoint.base.i18n import _, join_sentences, ngettext
from evenpoint.text.logistic import newton_step, sigmoid

WORTH_CHECKING = 0.2  # the chance of being wrong
_ROUNDS = 25
# Before any decision, the odds may be off by a factor of 3 and their spread by a quarter.
_PENALTY = np.diag([1.0, 16.0])
_CONTRARY = 0.05  # the share of decisions that go against any odds, so that a single one cannot count for much


def revise_chances(chances: Floats, checked: Bools, wrong: Bools) -> Floats:
    """Each label's chance of being wrong: known where it was checked, and elsewhere recalibrated on those."""
    bounded = np.clip(chances, 1e-6, 0.99)
    logits = np.log(bounded / (1 - bounded))
    terms, change = np.column_stack([np.ones(len(logits)), logits]), np.zeros(2)
    seen, outcomes = terms[checked], wrong[checked]
    for _round in range(_ROUNDS * bool(len(seen))):
        p = sigmoid(seen[:, 1] + seen @ change)
        expected, slope = _CONTRARY + (1 - 2 * _CONTRARY) * p, (1 - 2 * _CONTRARY) * p * (1 - p)
        weighted = seen.T * (slope / (expected * (1 - expected)))
        change += newton_step(weighted @ (outcomes - expected), (weighted * slope) @ seen, change, _PENALTY)
        change[1] = max(change[1], -0.75)  # the order stays
    return np.where(checked, wrong, sigmoid(logits + terms @ change))


def worth_checking(chances: Floats, checked: Bools, wrong: Bools) -> int:
    """How many unchecked labels are still likely enough to be wrong."""
    return int((revise_chances(chances, checked, wrong)[~checked] >= WORTH_CHECKING).sum())


def outlook_in_words(chances: Floats, checked: Bools, wrong: Bools) -> str:
    """The estimate, and when to stop."""
    left = revise_chances(chances, checked, wrong)[~checked]
    expected, worth = round(float(left.sum())), int((left >= WORTH_CHECKING).sum())
    if checked.any():
        first = ngettext(
            "Going by your decisions, about {count:,} more label is wrong.",
            "Going by your decisions, about {count:,} more labels are wrong.",
            expected,
        )
    else:
        first = ngettext(
            "About {count:,} label is wrong, as far as a model can tell.",
            "About {count:,} labels are wrong, as far as a model can tell.",
            expected,
        )
    second = ngettext(
        "Check the next one: after it, fewer than one in five is wrong.",
        "Check the next {worth:,}: after those, fewer than one in five is wrong.",
        worth,
    )
    if not worth:
        second = _("You can stop here: from now on, fewer than one in five is wrong.")
    if not (worth or checked.any()):
        second = _("None stands out: even among the most doubtful, fewer than one in five is wrong.")
    return join_sentences([first.format(count=expected), second.format(worth=worth)])
