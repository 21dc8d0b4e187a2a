"""Carrying settings over to a corpus that has changed."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields, replace

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.cache import Cache
from evenpoint.base.errors import Refusal
from evenpoint.data.edits import MapClasses
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.filters import GOLD, PREDICTED, Condition
from evenpoint.data.settings import Settings

# A rule and a fallback class are checked against their numbers, so they come after them.
_ORDER = sorted((field.name for field in fields(Settings)), key=lambda name: name in ("rule", "fallback"))


def fit_settings(loaded: Evaluation, settings: Settings, cache: Cache) -> tuple[Settings, list[str]]:
    """All the settings that still fit, and for each of the others, why it does not."""
    with suppress(Refusal):
        return Analysis(loaded, settings, cache).settings, []
    fitting, causes = Analysis(loaded, Settings(), cache).settings, []
    for name in _ORDER:
        try:
            fitting = Analysis(loaded, replace(fitting, **{name: getattr(settings, name)}), cache).settings
        except Refusal as refusal:
            causes.append(refusal.cause)
    return fitting, causes


def follow_classes(settings: Settings, names: Mapping[str, str], classes: Collection[str] = ()) -> Settings:
    """The settings with the classes under their new `names`.

    Where some of the former `classes` merge, none's threshold suits the sum, and it is excluded only if they all were.
    """

    def renamed(name: str) -> str:
        return names.get(name, name)

    def reworded(text: str) -> str:
        condition = Condition.parse(text)
        of_classes = condition.column.partition(":")[0] in (GOLD, PREDICTED)
        return str(replace(condition, value=renamed(condition.value))) if of_classes else text

    parts = Counter(map(renamed, classes))
    included = {renamed(name) for name in classes if name not in settings.exclude}
    return replace(
        settings,
        where=tuple(map(reworded, settings.where)),
        slices=tuple((name, tuple(map(reworded, where))) for name, where in settings.slices),
        fallback=settings.fallback and renamed(settings.fallback),
        exclude=tuple(name for name in dict.fromkeys(map(renamed, settings.exclude)) if name not in included),
        class_order=tuple(dict.fromkeys(map(renamed, settings.class_order))),
        thresholds=tuple(
            (model, renamed(name), value) for model, name, value in settings.thresholds if parts[renamed(name)] < 2
        ),
        threshold_class=settings.threshold_class and renamed(settings.threshold_class),
    )


def undo_renaming(settings: Settings, renaming: MapClasses, classes: Collection[str]) -> Settings:
    """Each setting as it was among the former `classes`. One that has changed since just gets their names back."""
    names = dict(renaming.mapping)
    restored = follow_classes(settings, {new: old for old, new in names.items() if new in names or new not in classes})
    if (before := renaming.settings) is None:
        return restored
    left = vars(follow_classes(before, names, classes))
    return replace(restored, **{name: vars(before)[name] for name in left if left[name] == vars(settings)[name]})
