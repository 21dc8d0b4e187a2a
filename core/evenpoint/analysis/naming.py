"""Renaming models and systems, and moving runs between systems."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.run_names import matches, system_names
from evenpoint.data.settings import Settings


def rename_models(evaluation: Evaluation, renamings: tuple[tuple[str, str], ...]) -> Evaluation:
    """Every other setting knows the models by their new names."""
    if not renamings:
        return evaluation
    new = {old: name.strip() or old for old, name in renamings}
    models = tuple(replace(model, name=new.get(model.name, model.name)) for model in evaluation.models)
    names = [model.name for model in models]
    if taken := [name for name in names if names.count(name) > 1]:
        raise Refusal(_("Two models cannot both be called “{name}”.").format(name=taken[0]))
    findings = (replace(each, model=new.get(each.model or "", each.model)) for each in evaluation.findings)
    return replace(evaluation, models=models, findings=tuple(findings))


def check_named(loaded: Evaluation, named: Evaluation, settings: Settings, options: Mapping[str, Any]) -> None:
    """Refuse those of the given `options` that name what is not there. Saved settings may outlive their models."""
    models = [model.name for model in named.models]
    known = list(dict.fromkeys([*system_names(models, settings.systems).values(), *models]))
    wanted = {
        "names": ("--name", [model.name for model in loaded.models]),
        "systems": ("--system", [*models, *system_names(models).values()]),
        "pair": ("--pair", known),
        "detail": ("--detail", known),
        "threshold_class": ("--threshold-class", list(named.classes)),
    }
    for key in filter(options.__contains__, wanted):
        (option, names), given = wanted[key], options[key]
        if not names:
            raise Refusal(_("{option} is about models, and there are none.").format(option=option))
        patterns = [given] if isinstance(given, str) else [each if isinstance(each, str) else each[0] for each in given]
        for pattern in patterns:
            if not any(matches(name, pattern) if option == "--system" else name == pattern for name in names):
                message = _("{option} names “{name}”, which is not one of {known}.")
                raise Refusal(message.format(option=option, name=pattern, known=join_names([*dict.fromkeys(names)], 8)))


def with_model_renamed(settings: Settings, systems: Mapping[str, str], old: str, new: str) -> Settings:
    """`systems` gives each model's. A run stays in its system."""

    def renamed(name: str) -> str:
        return new if name == old else name

    original = next((before for before, after in settings.names if after == old), old)
    return replace(
        settings,
        names=(*(each for each in settings.names if each[0] != original), (original, new)),
        systems=tuple((renamed(model), system * (system != model)) for model, system in systems.items()),
        hidden_models=tuple(map(renamed, settings.hidden_models)),
        pair=tuple(map(renamed, settings.pair)),
        detail=tuple(map(renamed, settings.detail)),
        thresholds=tuple((renamed(model), name, value) for model, name, value in settings.thresholds),
        no_worse_than=settings.no_worse_than and renamed(settings.no_worse_than),
    )


def with_runs_moved(settings: Settings, systems: Mapping[str, str], models: Sequence[str], system: str) -> Settings:
    """The `models` as runs of this system, or with none named each by itself. Moving all its runs renames a system."""
    moved = dict(systems) | {model: system or model for model in models}
    gone = {systems[model]: moved[model] for model in models if systems[model] not in moved.values()}
    return replace(
        settings,
        systems=tuple((model, name * (name != model)) for model, name in moved.items()),
        pair=tuple(gone.get(name, name) for name in settings.pair),
        no_worse_than=settings.no_worse_than and gone.get(settings.no_worse_than, settings.no_worse_than),
    )
