"""Several repairs in one go, as `evenpoint clean` and `evenpoint.clean` ask for them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from evenpoint.base.i18n import N_, _
from evenpoint.data.options import RENAMING, WHOLE, Kind, listing, number, one_of, option
from evenpoint.review.corrections import Corrections
from evenpoint.review.remedies import REMEDIES
from evenpoint.review.repairs import Repair, rename_classes
from evenpoint.review.returned_workbook import read_returned_workbook
from evenpoint.review.splitting import make_splits

REPAIR = N_("Repair")
FIXES = ("typos", "conflicts")
DROPS = tuple(key for key in REMEDIES if key not in FIXES)


def _shares(given: Any) -> tuple[float, ...]:
    given = given.replace(":", ",").replace("：", ",") if isinstance(given, str) else given
    shares: tuple[float, ...] = listing("", number("", lambda value: value >= 0)).convert(given)
    if len(shares) not in (2, 3):
        raise ValueError(given)
    return shares


_SHARES = Kind("TRAIN,DEV,TEST", _shares, N_("the shares of train, dev and test, such as 8,1,1, or of train and test"))
_FAULTS = {name: listing(",".join(keys), one_of(keys)) for name, keys in (("fix", FIXES), ("drop", DROPS))}


@dataclass(frozen=True)
class Cleaning:
    """What to do to a corpus."""

    labels: tuple[Path, ...] = option(
        (), REPAIR, N_("take over a filled-in workbook, or a table of ids and labels"), Kind("FILE", Path), repeats=True
    )
    rename: tuple[tuple[str, str], ...] = option(
        (), REPAIR, N_("rename a class, or merge it into one that exists"), RENAMING, repeats=True
    )
    fix: tuple[str, ...] = option(
        (), REPAIR, N_("merge mistyped classes; give conflicting copies their commonest label"), _FAULTS["fix"]
    )
    drop: tuple[str, ...] = option((), REPAIR, N_("which faulty documents to drop"), _FAULTS["drop"])
    make_splits: tuple[float, ...] = option(
        (), REPAIR, N_("make stratified splits that keep near-duplicates together"), _SHARES
    )
    seed: int = option(0, REPAIR, N_("for other splits in the same shares"), WHOLE)

    def apply(self, corrections: Corrections) -> tuple[Corrections, list[str], list[str]]:
        """With what each repair did, and why any of the `labels` were not taken over."""
        summaries, problems = [], []
        for path in self.labels:
            returned = read_returned_workbook(path, corrections)
            corrections = corrections.then(decision for _row, decision in returned.fresh)
            line = _("{file}, row {row}: “{answer}” was not taken over. {cause}")
            for each in returned.problems:
                problems.append(line.format(file=path.name, row=each.line, answer=each.entry, cause=each.cause))
        for name, make in self._repairs():
            if (repair := make(corrections)).edits:
                corrections = corrections.then(repair.edits)
                summaries.append(f"{name}: {repair.summary}")
        return corrections, summaries, problems

    def _repairs(self) -> Iterator[tuple[str, Callable[[Corrections], Repair]]]:
        yield "rename", partial(rename_classes, renamings=self.rename)
        yield from ((key, remedy.prepare) for key, remedy in REMEDIES.items() if key in (*self.fix, *self.drop))
        if self.make_splits:
            yield "make-splits", partial(make_splits, shares=self.make_splits, seed=self.seed)
            if "duplicates" in self.drop:  # copies from different splits are in one now
                yield "duplicates", REMEDIES["duplicates"].prepare
