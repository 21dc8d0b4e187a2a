"""From the options of a command or a Python call to the open work. Each is checked here, and means the same in both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.filtering import apply_filter
from evenpoint.analysis.naming import check_named
from evenpoint.analysis.threshold_file import read_thresholds
from evenpoint.analysis.tuning import with_thresholds_by_hand
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.annotation_options import ANNOTATION_OPTIONS
from evenpoint.data.edits import Step
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.options import READING, Option, options_of
from evenpoint.data.settings import ALL_SPLITS, RULE_OPTIONS, Settings
from evenpoint.joining.loading import ReadFiles
from evenpoint.project import is_saved_work
from evenpoint.project.setup import Setup
from evenpoint.project.snapshot import Snapshot
from evenpoint.readers.columns.label_column import coded_classes
from evenpoint.readers.formats.class_list import class_names_in
from evenpoint.review.scorecards import Scorecards
from evenpoint.text.builtin import cannot_learn

T = TypeVar("T")
OPTIONS = options_of(Reading) | options_of(Inputs) | RULE_OPTIONS | options_of(Settings)


def options_in(*groups: str) -> dict[str, Option]:
    return {name: option for name, option in OPTIONS.items() if option.group in groups}


AGREEMENT_OPTIONS = ANNOTATION_OPTIONS | options_in(READING)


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
        for rivals in (RULE_OPTIONS, ("abstain_below", "min_accuracy")):
            if len(flags := [known[name].flag_of(name) for name in rivals if name in given]) > 1:
                message = _("{options} each choose the thresholds. Give only one.")
                raise Refusal(message.format(options=join_names(flags)))
        if self.values.get("ordered") and "classes" in self.values:
            self._fields["class_order"] = tuple(coded_classes(self.values["classes"]).values())
            self.take_classes_as_order()
        if "tune_on" in given and given.keys().isdisjoint([*RULE_OPTIONS, "min_accuracy"]):
            raise Refusal(_("--tune-on needs a way to choose: add --best, --costs, --min-recall or --min-precision."))

    def take_classes_as_order(self) -> None:
        """A class list such as 2, 0, 1 then puts those classes in order, and does not rename them."""
        order = coded_classes(self.values.get("classes", ())).values()
        if order and set(order) == set(map(str, range(len(order)))):
            self._fields["classes"] = tuple(sorted(order, key=int))

    @property
    def files(self) -> list[Path]:
        """That the options name."""
        return [value for value in self.values.values() if isinstance(value, Path)]

    def set_on(self, value: T) -> T:
        """A `Reading`, `Inputs`, `Settings` or the like, with those of its fields that were given."""
        names = {field.name for field in fields(value)}  # type: ignore[arg-type]
        names -= {"split"} if isinstance(value, Reading) else set()  # there it is a column
        return replace(value, **{name: self._fields[name] for name in names & self._fields.keys()})  # type: ignore[type-var]

    def _with_readings(self, setup: Setup) -> Setup:
        """The known answers have columns of their own."""
        return setup.with_sources(
            (role, file if role == "truth" else replace(file, reading=self.set_on(file.reading)))
            for role, file in setup.sources
        )

    def open(self, inputs: Inputs, files: ReadFiles | None = None, for_suspects: bool = False) -> Snapshot:
        """Read these files, or the saved work that is the only one of them, as the options say. Changes no file."""
        if not inputs.files:
            raise Refusal(_("Nothing to evaluate."), _("Name a prediction file, or use --corpus or --sample."))
        setup, log = Setup(inputs), tuple[Step, ...]()
        if saved := next((file.path for file in inputs.files if is_saved_work(file.path)), None):
            setup, log = _read_saved(saved, inputs)
        inputs, settings = replace(self.set_on(setup.inputs), corpus=setup.inputs.corpus), self.set_on(setup.settings)
        if not saved and self.values.get("split", ALL_SPLITS) != ALL_SPLITS:  # where predictions look for documents
            inputs = replace(inputs, splits=tuple(filter(None, (settings.split, settings.tune_on))))
        snapshot = Snapshot.read(self._with_readings(replace(setup, inputs=inputs, settings=settings)), log, files)
        if snapshot.wants_training and (settings.asks_for_texts or for_suspects):
            if settings.built_in and (cause := cannot_learn(snapshot.edited.corpus)):
                raise Refusal(cause)
            snapshot = replace(snapshot, trained=snapshot.train(asked=True, as_baseline=not for_suspects))
        return snapshot.with_setup(settings=self.settings_for(snapshot.analysis))

    def open_annotations(self, paths: Sequence[Path]) -> Scorecards:
        """From the annotators' files, or from saved work with the labels settled in it. Changes no file."""
        setup, log = Setup(annotations=tuple(map(InputFile, paths))), tuple[Step, ...]()
        if len(paths) == 1 and is_saved_work(paths[0]):
            setup, log = _peek(paths[0])
        if not setup.annotations:
            raise Refusal(_("Name one file of annotations, a file per annotator, or saved work that has some."))
        options = self.set_on(setup.annotation_options)
        if "truth" in self.values:
            options = options.with_truth_like(self.set_on(Reading()))
        snapshot = Snapshot.read(self._with_readings(replace(setup, inputs=Inputs(), annotation_options=options)), log)
        assert snapshot.annotations
        annotations = replace(snapshot.annotations, findings=snapshot.findings + snapshot.annotations.findings)
        return Scorecards(annotations, snapshot.corrections("annotations"))

    def settings_for(self, analysis: Analysis) -> Settings:
        """With the options that can only be read, or checked, once the models and classes are known."""
        settings, evaluation = analysis.settings, analysis.evaluation
        check_named(analysis.loaded, evaluation, settings, self.values)
        if "prevalence" in self.values and evaluation.positive is None and not settings.threshold_class:
            raise Refusal(_("--prevalence is about one class. Name it with --threshold-class."))
        for _name, where in self.values.get("slices", ()):
            apply_filter(evaluation, where)
        if path := self.values.get("thresholds"):
            by_hand = read_thresholds(path, analysis.untuned)
            return replace(settings, thresholds=with_thresholds_by_hand(settings, by_hand))
        return settings


def _read_saved(path: Path, named: Inputs) -> tuple[Setup, tuple[Step, ...]]:
    if len(named.files) > 1:
        raise Refusal(_("Saved work names its own corpus and predictions. Give it alone."))
    setup, log = _peek(path)
    if missing := setup.missing():
        message = _("{file} needs {source}, which is no longer there. Open it in the window to locate the source.")
        raise Refusal(message.format(file=path, source=missing[0]))
    if not setup.inputs.files:
        raise Refusal(_("{file} holds annotations only, and no corpus to evaluate.").format(file=path))
    return setup, log


def _peek(path: Path) -> tuple[Setup, tuple[Step, ...]]:
    from evenpoint.project.file import peek  # with SQLite, which most runs can do without

    file = peek(path)
    return file.setup, file.log
