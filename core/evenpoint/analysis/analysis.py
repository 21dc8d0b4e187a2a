"""An evaluation under some settings: where every section, tab and export gets its numbers."""

from functools import cached_property

import numpy as np

from evenpoint.analysis.dataset import Dataset
from evenpoint.analysis.levels import rolled_up
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.ranking import Ranking
from evenpoint.analysis.result import Result
from evenpoint.errors import Refusal
from evenpoint.evaluation import Evaluation
from evenpoint.i18n import _, listed
from evenpoint.settings import Settings


class Analysis:
    """Settings that do not fit the data are refused at once. Figures are computed when first asked for.

    Whatever the changed settings leave untouched is taken over from `previous`.
    """

    def __init__(self, loaded: Evaluation, settings: Settings, previous: "Analysis | None" = None) -> None:
        self.loaded, self.settings = loaded, settings
        self._scope = (loaded, settings.level, settings.split)
        if previous and previous._scope == self._scope:
            self.evaluation: Evaluation = previous.evaluation
            self.dataset: Dataset = previous.dataset
            self._rankings: list[Ranking | None] = previous._rankings
        else:
            self.evaluation = in_split(rolled_up(loaded, settings.level) if settings.level else loaded, settings.split)
            self.dataset = Dataset(self.evaluation.corpus)
            self._rankings = rankings(self.evaluation)
        self.metric = Metric.named(settings.metric, two_classes=self.evaluation.positive is not None)
        if unknown := [name for name in settings.exclude if name not in self.evaluation.classes]:
            raise Refusal(
                _("{corpus} has no class “{name}” to exclude. Its classes are {classes}.").format(
                    corpus=loaded.corpus.name, name=unknown[0], classes=listed(self.evaluation.classes, 8)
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


def in_split(evaluation: Evaluation, split: str | None) -> Evaluation:
    if split is None:
        return evaluation
    if split not in evaluation.split_names:
        message = _("No document of {corpus} is evaluated in a split named “{split}”.")
        raise Refusal(message.format(corpus=evaluation.corpus.name, split=split))
    return evaluation.where(evaluation.corpus.in_split(split)[evaluation.rows])


def rankings(evaluation: Evaluation) -> list[Ranking | None]:
    classes = len(evaluation.classes)
    return [model.scores and Ranking(evaluation.gold, model.scores, classes) for model in evaluation.models]
