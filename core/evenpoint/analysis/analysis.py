"""An evaluation under some settings: where every section, tab and export gets its numbers."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from evenpoint.analysis import tuning
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.dataset import Dataset
from evenpoint.analysis.groups import Groups, grouping_named, positions_by_group
from evenpoint.analysis.levels import roll_up
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.ranking import Ranking
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.settings import Settings
from evenpoint.data.splits import find_split


class Analysis:
    """Settings that do not fit the data are refused at once. Figures are computed when first asked for.

    Whatever the changed settings leave untouched is taken over from `previous`.
    """

    def __init__(self, loaded: Evaluation, settings: Settings, previous: "Analysis | None" = None) -> None:
        settings = _with_split_names(settings, loaded.corpus.split_names)
        self.loaded, self.settings = loaded, settings
        tuning.check(settings, loaded)
        self._scope = (loaded, settings.level, settings.split, settings.tune_on)
        if previous and previous._scope == self._scope:
            self.untuned: Evaluation = previous.untuned  # with the models' own predictions
            self.tuned_on: Evaluation = previous.tuned_on  # the documents on which a rule chooses thresholds
            self.dataset: Dataset = previous.dataset
            self._rankings: list[Ranking | None] = previous._rankings
        else:
            previous = None
            whole = roll_up(loaded, settings.level) if settings.level else loaded
            self.untuned, self.tuned_on = judged_and_tuned_on(whole, settings)
            self.dataset = Dataset(whole.corpus)
            self._rankings = rankings(self.untuned)

        self._aim = (settings.rule, settings.rule and tuning.aim_of(settings), settings.thresholds)
        if previous and previous._aim == self._aim:
            self.choices: dict[str, tuning.Choice] = previous.choices  # by model name
            self.evaluation: Evaluation = previous.evaluation
        else:
            self.choices = {model.name: tuning.choose(model, self.tuned_on, settings) for model in self.tuned_on.models}
            self.evaluation = tuning.with_thresholds(self.untuned, self.choices)

        self.by = settings.by and grouping_named(self.evaluation, settings.by)
        self._positions: dict[str, Ints] = positions_by_group(self.evaluation, self.by) if self.by else {}
        self.metric = Metric.named(settings.metric, two_classes=self.evaluation.positive is not None)
        if unknown := [name for name in settings.exclude if name not in self.evaluation.classes]:
            raise Refusal(
                _("{corpus} has no class “{name}” to exclude. Its classes are {classes}.").format(
                    corpus=loaded.corpus.name, name=unknown[0], classes=join_names(self.evaluation.classes, 8)
                )
            )

    @cached_property
    def results(self) -> tuple[Result, ...]:
        """Of the models that are not hidden, in the order given."""
        return tuple(
            Result(self.evaluation, model, self.settings, ranking, colour)
            for colour, (model, ranking) in enumerate(zip(self.evaluation.models, self._rankings, strict=True))
            if model.name not in self.settings.hidden_models
        )

    @cached_property
    def comparison(self) -> Comparison | None:
        """None without a model."""
        return Comparison(self.results, self.metric) if self.results else None

    @property
    def group_names(self) -> list[str]:
        return list(self._positions)

    @cached_property
    def groups(self) -> dict[str, Groups]:
        """By model name. Empty unless the settings say what to group by."""
        parts = {name: self.evaluation.take(positions) for name, positions in self._positions.items()}
        return {result.name: Groups.of(result, parts) for result in self.results if parts}

    def result(self, name: str | None) -> Result | None:
        """The named model's, or else the first."""
        return next((result for result in self.results if result.name == name), next(iter(self.results), None))

    def class_code(self, name: str | None) -> int:
        """The named class, or else the positive one, or else the first that has documents."""
        if name in self.evaluation.classes:
            return self.evaluation.classes.index(name)
        if self.evaluation.positive is not None:
            return self.evaluation.positive
        return int(np.argmax(self.evaluation.gold.per_class(len(self.evaluation.classes)) > 0))


def _with_split_names(settings: Settings, names: tuple[str, ...]) -> Settings:
    """Users name a split as their file does, and `valid` has become `dev`."""
    split, tune_on = (name and (find_split(name, names) or name) for name in (settings.split, settings.tune_on))
    return replace(settings, split=split, tune_on=tune_on)


def judged_and_tuned_on(evaluation: Evaluation, settings: Settings) -> tuple[Evaluation, Evaluation]:
    """Where thresholds are chosen on one split, they are judged on test, or else on all the other documents."""
    if settings.tune_on is None:
        judged = in_split(evaluation, settings.split)
        return judged, judged
    tuned_on = in_split(evaluation, settings.tune_on)
    if settings.split or ("test" in evaluation.split_names and settings.tune_on != "test"):
        return in_split(evaluation, settings.split or "test"), tuned_on
    if len(tuned_on) == len(evaluation):
        message = _("All predictions are for the split “{split}”, so none is left to judge the thresholds on.")
        raise Refusal(message.format(split=settings.tune_on))
    return evaluation.where(~evaluation.corpus.in_split(settings.tune_on)[evaluation.rows]), tuned_on


def in_split(evaluation: Evaluation, split: str | None) -> Evaluation:
    if split is None:
        return evaluation
    if split not in evaluation.split_names:
        message = _("No document of {corpus} is evaluated in a split named “{split}”.")
        raise Refusal(message.format(corpus=evaluation.corpus.name, split=split))
    return evaluation.where(evaluation.corpus.in_split(split)[evaluation.rows])


def rankings(evaluation: Evaluation) -> list[Ranking | None]:
    classes = len(evaluation.classes)
    return [Ranking(evaluation.gold, model.scores, classes) if model.scores else None for model in evaluation.models]
