"""An evaluation under some settings: where every section, tab and export gets its numbers."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from evenpoint.analysis import tuning
from evenpoint.analysis.abstaining import abstain
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.dataset import Dataset
from evenpoint.analysis.groups import Groups, grouping_named, positions_by_group
from evenpoint.analysis.levels import roll_up
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.naming import rename_models
from evenpoint.analysis.ranking import Ranking
from evenpoint.analysis.requirements import Outcome, Regression, Rule, judge
from evenpoint.analysis.result import Result
from evenpoint.analysis.scope import Scoped, apply_scope
from evenpoint.base.arrays import Ints
from evenpoint.base.cache import Cache
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.class_order import order_classes
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.run_names import system_names
from evenpoint.data.settings import Scope, Settings
from evenpoint.data.splits import find_split
from evenpoint.metrics.figures import on_a_scale
from evenpoint.metrics.thresholds import Aim


class Analysis:
    """An evaluation under some settings.

    Settings that do not fit the data are refused at once. Figures are computed when first asked for.

    Whatever an earlier analysis with the same `cache` has computed from the same values is taken over.
    """

    def __init__(self, loaded: Evaluation, settings: Settings, cache: Cache | None = None) -> None:
        settings = _with_split_names(settings, loaded.corpus.split_names)
        self.loaded, self.settings, self.cache = loaded, settings, cache or Cache()
        tuning.check(settings, loaded)
        named = self.cache(rename_models, loaded, settings.names)
        self.ordered = self.cache(order_classes, named, settings.class_order, settings.ordered)
        self._rolled_up = self.cache(roll_up, self.ordered, settings.level)
        self.systems = system_names([model.name for model in named.models], settings.systems)  # by model name
        self.dataset = self.cache(Dataset, self._rolled_up.corpus)
        scoped = self.within(settings.scope)
        self.documents, self.size = scoped.documents, int(scoped.documents.sum())  # in the scope, by row of the corpus
        self.untuned, self.tuned_on = scoped.judged, scoped.tuned_on  # with the models' own predictions
        self._rankings = self.cache(rankings, self.untuned)
        aim = tuning.aim_of(settings) if settings.rule else Aim()
        wanted = settings.rule, aim, settings.thresholds
        self.choices, tuned = self.cache(tuning.tune, self.untuned, self.tuned_on, *wanted)
        unsure = settings.abstain_below, settings.min_accuracy, settings.fallback
        self.abstaining = self.cache(abstain, tuned, self.untuned, self.tuned_on, *unsure)
        self.evaluation = self.abstaining.evaluation

        self.by = settings.by and grouping_named(self.evaluation, settings.by)
        self._positions: dict[str, Ints] = positions_by_group(self.evaluation, self.by) if self.by else {}
        two_classes = self.evaluation.positive is not None
        usual = "quadratic_kappa" if settings.ordered else "macro_f1"
        self.metric = Metric.named(settings.metric or usual, two_classes)
        self.rules = [Rule.parse(text, two_classes) for text in settings.require]
        self._check_requirements()
        if unknown := [name for name in settings.exclude if name not in self.evaluation.classes]:
            message = _("{corpus} has no class “{name}” to exclude. Its classes are {classes}.")
            classes = join_names(self.evaluation.classes, 8)
            raise Refusal(message.format(corpus=loaded.corpus.name, name=unknown[0], classes=classes))

    def within(self, scope: Scope) -> Scoped:
        """Hiding a model matters here only if some model lacks predictions."""
        complete = all(model.absent is None for model in self._rolled_up.models)
        return self.cache(apply_scope, self._rolled_up, replace(scope, hidden_models=()) if complete else scope)

    @cached_property
    def results(self) -> tuple[Result, ...]:
        """Of the models that are not hidden, in the order given."""
        colours, settings = list(dict.fromkeys(self.systems.values())), self.settings.for_results
        systems = (self.systems[model.name] for model in self.evaluation.models)
        return tuple(
            Result(self.evaluation, model, settings, ranking, system, colours.index(system))
            for model, ranking, system in zip(self.evaluation.models, self._rankings, systems, strict=True)
            if model.name not in self.settings.hidden_models
        )

    @cached_property
    def comparison(self) -> Comparison | None:
        """None without a model."""
        return Comparison(self.results, self.metric) if self.results else None

    @cached_property
    def outcomes(self) -> list[Outcome | Regression]:
        """Of the requirements."""
        return judge(self.comparison.systems, self.rules, self.settings.no_worse_than) if self.comparison else []

    @cached_property
    def in_detail(self) -> "Analysis":
        """For what is reported model by model: the same, with no single runs of a system but those asked for."""
        runs, asked = Counter(self.systems[result.name] for result in self.results), self.settings.detail
        shown = {name for name, system in self.systems.items() if runs[system] == 1 or name in asked or system in asked}
        results = tuple(result for result in self.results if result.name in shown)
        if results == self.results:
            return self
        detailed = Analysis(self.loaded, self.settings, self.cache)
        detailed.results = results
        return detailed

    def side_by_side(self, leading: Result) -> list[Result]:
        """One model for each system: the `leading` one for its own, and otherwise the typical run."""
        comparison = self.comparison
        assert comparison
        return [leading if leading in each.members else comparison.typical(each) for each in comparison.systems]

    @property
    def group_names(self) -> list[str]:
        return list(self._positions)

    @cached_property
    def groups(self) -> dict[str, Groups]:
        """By model name. Empty unless the settings say what to group by."""
        parts = {name: self.evaluation.take(positions) for name, positions in self._positions.items()}
        results = self.results if parts else ()
        return {each.name: Groups(each, {name: each.within(part) for name, part in parts.items()}) for each in results}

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

    def _check_requirements(self) -> None:
        """A requirement that cannot be judged must not pass for one that is met."""
        settings, shown = self.settings, {result.name: self.systems[result.name] for result in self.results}
        if (self.rules or settings.no_worse_than) and not self.systems:
            raise Refusal(_("Requirements are about predictions, and there are none."))
        for metric in (self.metric, *(rule.metric for rule in self.rules)):
            if metric.row.applies is on_a_scale and not settings.ordered:
                cause = _("{metric} needs ordered classes.").format(metric=metric.title())
                raise Refusal(cause, _("Add --ordered."))
        if (baseline := settings.no_worse_than) is None:
            return
        if baseline not in (*shown, *shown.values()):
            message = _("No class is to be worse than in “{name}”, which is not one of {known}.")
            raise Refusal(message.format(name=baseline, known=join_names([*dict.fromkeys(shown.values())], 8)))
        if len(set(self.systems.values())) < 2:
            remedy = _("If its runs are versions to compare, add --system '*='.") if len(shown) > 1 else ""
            raise Refusal(_("There is no other model to hold against {name}.").format(name=baseline), remedy)
        if lacking := [result.name for result in self.results if result.model.predicted is None]:
            message = _("Recall cannot be compared until a threshold is chosen for {models}.")
            raise Refusal(message.format(models=join_names(lacking)))


def _with_split_names(settings: Settings, names: tuple[str, ...]) -> Settings:
    """Users name a split as their file does, and `valid` has become `dev`."""
    split, tune_on = (name and (find_split(name, names) or name) for name in (settings.split, settings.tune_on))
    return replace(settings, split=split, tune_on=tune_on)


def rankings(evaluation: Evaluation) -> list[Ranking | None]:
    classes = len(evaluation.classes)
    return [Ranking(evaluation.gold, model.scores, classes) if model.scores else None for model in evaluation.models]
