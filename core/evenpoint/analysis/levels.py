"""Classes written `parent>child`, and rolling them up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.spelling import LEVEL_SEPARATOR
from evenpoint.data.class_mapping import map_classes
from evenpoint.data.evaluation import Evaluation


def depth(classes: Sequence[str]) -> int:
    return max((len(_parts(name)) for name in classes if LEVEL_SEPARATOR in name), default=1)


def ancestors(classes: Sequence[str], level: int) -> tuple[tuple[str, ...], Ints]:
    """The classes at this level, and for each of `classes` the code of the one it falls under."""
    codes: dict[str, int] = {}
    under = [codes.setdefault(_ancestor(name, level), len(codes)) for name in classes]
    return tuple(codes), np.array(under, dtype=np.int32)


def roll_up(evaluation: Evaluation, level: int | None) -> Evaluation:
    if level is None or level >= depth(evaluation.classes):
        return evaluation
    classes, under = ancestors(evaluation.corpus.classes, level)
    corpus = replace(evaluation.corpus, classes=classes, gold=evaluation.corpus.gold.recoded(under))
    return map_classes(evaluation, corpus, {name: _ancestor(name, level) for name in evaluation.classes})


def _ancestor(name: str, level: int) -> str:
    return LEVEL_SEPARATOR.join(_parts(name)[:level]).strip()


def _parts(name: str) -> list[str]:
    """A name such as `>50K` has no levels."""
    parts = name.split(LEVEL_SEPARATOR)
    return parts if all(part.strip() for part in parts) else [name]
