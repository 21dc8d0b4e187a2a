"""Putting the classes in an order, such as that of one to five stars."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import folded, in_natural_order
from evenpoint.data.class_mapping import map_classes
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation

_NUMBERED = re.compile(r"(\D*?)((?:(?<!\w)-)?\d+(?:\.\d+)?|(?<!\w)[一二三四五六七八九十](?=[星分级]))(\D*?)s?")


def scale_of(classes: Sequence[str], listed: Sequence[str] = (), predicted: Sequence[str] = ()) -> tuple[str, ...]:
    """The steps from lowest to highest: as `listed`, else by the numbers in the names of the `classes`.

    A class that is only `predicted` is a step too if it is listed, or numbered like the others.
    """
    if listed:
        scale = _as_spelled(listed, [*classes, *predicted])
        if lacking := [name for name in classes if name not in scale]:
            raise Refusal(_("The order of the classes lacks {names}.").format(names=join_names(lacking)))
        return scale
    parts = {name: _NUMBERED.fullmatch(folded(name).replace("−", "-")) for name in (*classes, *predicted)}
    wordings = {(part[1], part[3]) for name in classes if (part := parts[name])}
    numbers = {name: _number(part[2]) for name, part in parts.items() if part and (part[1], part[3]) in wordings}
    if any(name not in numbers for name in classes) or len({numbers[name] for name in classes}) < len(classes):
        cause = _("The classes {names} are not numbered, so their order is not known.")
        remedy = _("List them from lowest to highest with --classes.")
        raise Refusal(cause.format(names=join_names(list(classes))), remedy)
    steps = {number: name for name, number in reversed(numbers.items())}  # a gold class before its look-alike
    return tuple(steps[number] for number in sorted(steps))


def order_classes(evaluation: Evaluation, listed: tuple[str, ...], is_scale: bool) -> Evaluation:
    """The `listed` classes first. On a scale, the corpus's classes are all its steps, so that a code is a step."""
    corpus, classes = evaluation.corpus, evaluation.corpus.classes
    if is_scale and corpus.multi_label:
        message = _("Ordered classes need one label a document, and {corpus} has several.")
        raise Refusal(message.format(corpus=corpus.name))
    if is_scale:
        classes = scale_of(classes, listed, evaluation.classes[len(classes) :])
    elif listed:
        classes = tuple(dict.fromkeys([*filter(set(classes).__contains__, _as_spelled(listed, classes)), *classes]))
    if classes == corpus.classes:
        return evaluation
    code_of = {name: code for code, name in enumerate(classes)}
    gold = corpus.gold.recoded(np.array([code_of[name] for name in corpus.classes]))
    ordered = map_classes(evaluation, replace(corpus, classes=classes, gold=gold), {})
    return replace(ordered, positive=None) if len(classes) > len(corpus.classes) else ordered


def suggested_order(evaluation: Evaluation, listed: Sequence[str]) -> list[str]:
    """For the user to rearrange: by number where they have not yet done so and the classes have numbers."""
    classes = evaluation.corpus.classes
    with suppress(Refusal):
        return list(classes if listed else scale_of(classes, predicted=evaluation.classes[len(classes) :]))
    return list(classes)


def _by_pinyin(corpus: Corpus) -> list[str]:
    from pypinyin import lazy_pinyin  # slow to load

    return sorted(corpus.classes, key=lambda name: [part.casefold() for part in lazy_pinyin(name)])


def _by_size(corpus: Corpus) -> list[str]:
    return [corpus.classes[code] for code in np.argsort(-corpus.class_sizes, kind="stable")]


SORTINGS = {"name": lambda corpus: in_natural_order(corpus.classes), "pinyin": _by_pinyin, "size": _by_size}


def _as_spelled(listed: Sequence[str], classes: Sequence[str]) -> tuple[str, ...]:
    spellings = {folded(name): name for name in reversed(classes)} | {name: name for name in classes}
    return tuple(dict.fromkeys(spellings.get(name) or spellings.get(folded(name), name) for name in listed))


def _number(written: str) -> float:
    return unicodedata.numeric(written) if len(written) == 1 else float(written)
