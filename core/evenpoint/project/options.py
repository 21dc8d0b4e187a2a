"""From the options of a command or a Python call to the open work. Each is checked here, and means the same in both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.filtering import meeting
from evenpoint.analysis.naming import check_named
from evenpoint.analysis.threshold_file import read_thresholds
from evenpoint.analysis.tuning import with_thresholds_by_hand
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.edits import Step
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.options import Option, options_of
from evenpoint.data.settings import ALL_SPLITS, RULE_OPTIONS, Settings
from evenpoint.joining.loading import ReadFiles
from evenpoint.project import is_saved_work
from evenpoint.project.setup import Setup
from evenpoint.project.snapshot import Snapshot
from evenpoint.readers.columns.label_column import coded_classes
from evenpoint.readers.formats.class_list import class_names_in

T = TypeVar("T")
OPTIONS = options_of(Reading) | options_of(Inputs) | RULE_OPTIONS | options_of(Settings)


def options_in(*groups: str) -> dict[str, Option]:
    return {name: option for name, option in OPTIONS.items() if option.group in groups}


class Request:
    """The options that were given, checked. None stands for one that was not."""

    def __init__(self, given: Mapping[str, Any], known: Mapping[str, Option] = OPTIONS) -> None:
        by_flag = {option.flag.removeprefix("--"): name for name, option in known.items() if option.flag}
        given = {by_flag.get(name, name): value for name, value in given.items() if value is not None}
        if unknown := given.keys() - known.keys():
            raise TypeError(f"there is no option {min(unknown)!r}")
        if isinstance(classes := given.get("classes"), str | os.PathLike) and os.path.isfile(classes):  # noqa: PTH113  # never raises
            given["classes"] = class_names_in(Path(classes), given.get("encoding"))
        self.values = {name: known[name].check(name, value) for name, value in given.items()}
        self._fields: dict[str, Any] = {}
        for name, value in self.values.items():
            self._fields |= sets(value) if (sets := known[name].sets) else {name: value}
        if len(rules := [known[name].flag_of(name) for name in RULE_OPTIONS if name in given]) > 1:
            raise Refusal(_("{options} each choose the thresholds. Give only one.").format(options=join_names(rules)))
        if {"abstain_below", "min_accuracy"} <= given.keys():
            message = _("{options} each choose the thresholds. Give only one.")
            raise Refusal(message.format(options=join_names(["--abstain-below", "--min-accuracy"])))
        if self.values.get("ordered") and "classes" in self.values:
            order = self._fields["class_order"] = tuple(coded_classes(self.values["classes"]).values())
            if set(order) == set(map(str, range(len(order)))):  # they are put in order, not renamed
                self._fields["classes"] = tuple(sorted(order, key=int))
        if "tune_on" in given and not (rules or "min_accuracy" in given):
            raise Refusal(_("--tune-on needs a way to choose: add --best, --costs, --min-recall or --min-precision."))

    @property
    def files(self) -> list[Path]:
        """That the options name."""
        return [value for value in self.values.values() if isinstance(value, Path)]

    def set_on(self, value: T) -> T:
        """A `Reading`, `Inputs`, `Settings` or the like, with those of its fields that were given."""
        names = {field.name for field in fields(value)}  # type: ignore[arg-type]
        names -= {"split"} if isinstance(value, Reading) else set()  # there it is a column
        return replace(value, **{name: self._fields[name] for name in names & self._fields.keys()})  # type: ignore[type-var]

    def with_readings(self, files: Sequence[InputFile]) -> tuple[InputFile, ...]:
        return tuple(replace(file, reading=self.set_on(file.reading)) for file in files)

    def open(self, inputs: Inputs, files: ReadFiles | None = None, for_suspects: bool = False) -> Snapshot:
        """Read these files, or the saved work that is the only one of them, as the options say. Changes no file."""
        setup, log = Setup(inputs), tuple[Step, ...]()
        if saved := next((file.path for file in inputs.files if is_saved_work(file.path)), None):
            setup, log = _read_saved(saved, inputs)
        inputs = setup.inputs
        corpus = inputs.corpus and self.with_readings([inputs.corpus])[0]
        inputs = replace(self.set_on(inputs), corpus=corpus, predictions=self.with_readings(inputs.predictions))
        if not saved and self.values.get("split", ALL_SPLITS) != ALL_SPLITS:  # where predictions look for documents
            inputs = replace(
                inputs, splits=tuple(self.values[name] for name in ("split", "tune_on") if name in self.values)
            )
        snapshot = Snapshot.read(
            replace(setup, inputs=inputs, annotations=self.with_readings(setup.annotations)), log, files
        )
        snapshot = snapshot.with_setup(settings=self.set_on(snapshot.setup.settings))
        settings = snapshot.setup.settings
        if snapshot.wants_training and (settings.built_in or settings.explain or for_suspects):
            snapshot = replace(snapshot, trained=(trained := snapshot.train(asked=True, as_baseline=not for_suspects)))
            if settings.built_in:
                trained.require()
        return snapshot.with_setup(settings=self.settings_for(snapshot.analysis))

    def settings_for(self, analysis: Analysis) -> Settings:
        """With the options that can only be read, or checked, once the models and classes are known."""
        settings, evaluation = analysis.settings, analysis.evaluation
        check_named(analysis.loaded, evaluation, settings, self.values)
        if "prevalence" in self.values and evaluation.positive is None and not settings.threshold_class:
            raise Refusal(_("--prevalence is about one class. Name it with --threshold-class."))
        for _name, where in self.values.get("slices", ()):
            meeting(evaluation, where)
        if path := self.values.get("thresholds"):
            return replace(
                settings, thresholds=with_thresholds_by_hand(settings, read_thresholds(path, analysis.untuned))
            )
        return settings


def _read_saved(path: Path, named: Inputs) -> tuple[Setup, tuple[Step, ...]]:
    from evenpoint.project.file import peek  # with SQLite, which most runs can do without

    if len(named.files) > 1:
        raise Refusal(_("Saved work names its own corpus and predictions. Give it alone."))
    file = peek(path)
    if missing := file.setup.missing():
        message = _("{file} needs {source}, which is no longer there. Open it in the window to locate the source.")
        raise Refusal(message.format(file=path, source=missing[0]))
    if not file.setup.inputs.files:
        raise Refusal(_("{file} holds annotations only, and no corpus to evaluate.").format(file=path))
    return file.setup, file.log
