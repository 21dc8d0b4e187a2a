"""How an evaluation is looked at. Plain values: a saved project stores them."""

from dataclasses import dataclass, replace
from pathlib import Path

from evenpoint.base.i18n import N_
from evenpoint.data.filters import parse_slice
from evenpoint.data.options import (
    COLUMN,
    COMPARING,
    COUNT,
    FIGURES,
    LABEL,
    NAME,
    NUMBER,
    POSITIVE,
    RENAMING,
    SCOPE,
    SHARE,
    SWITCH,
    THRESHOLDS,
    Kind,
    Option,
    listing,
    number,
    one_of,
    option,
)

ALL_SPLITS = "all"
ACCEPTANCE = N_("Acceptance")
_COSTS = listing("FP,FN", POSITIVE, 2, N_("two costs above 0, such as 1,5"))
_PREVALENCE = number(N_("a share between 0 and 1, such as 0.01 or 1%"), lambda value: 0 < value < 1)


@dataclass(frozen=True)
class Scope:
    """Which documents count, in which classes and for which models."""

    split: str | None = None
    level: int | None = None
    hidden_models: tuple[str, ...] = ()
    tune_on: str | None = None
    where: tuple[str, ...] = ()


@dataclass(frozen=True)
class ResultSettings:
    """All that one model's result can see of the settings, so that no other setting makes it compute again."""

    exclude: tuple[str, ...]
    beta: float
    ordered: bool
    class_order: tuple[str, ...]
    level: int | None
    asks_for_texts: bool


@dataclass(frozen=True)
class Settings:
    """Everything that the user chooses once the files are open."""

    split: str | None = option(None, SCOPE, N_("evaluate only this split, or with “all” also train"), NAME)
    where: tuple[str, ...] = option(
        (),
        SCOPE,
        N_("count only the documents for which this holds, such as source=web or text~refund"),
        Kind("CONDITION"),
        repeats=True,
    )
    built_in: bool = option(False, SCOPE, N_("add Evenpoint's own text model as a baseline"), SWITCH)
    explain: bool = option(
        False, FIGURES, N_("say which words go with the errors, and check the texts of a large corpus too"), SWITCH
    )
    level: int | None = option(None, FIGURES, N_("roll classes written parent>child up to this level"), COUNT)
    exclude: tuple[str, ...] = option((), FIGURES, N_("leave a class out of the averages"), LABEL, repeats=True)
    hidden_models: tuple[str, ...] = ()
    beta: float = option(1.0, FIGURES, N_("how many times as much recall counts as precision in Fβ"), POSITIVE)
    ordered: bool = option(
        False, FIGURES, N_("the classes are steps on a scale, in the order of --classes or of their numbers"), SWITCH
    )
    class_order: tuple[str, ...] = ()  # the user's
    # None for macro F1, or on a scale quadratic kappa.
    metric: str | None = option(None, COMPARING, N_("what the verdict is about, such as accuracy or micro_f1"), NAME)
    pair: tuple[str, ...] = option(
        (),
        COMPARING,
        N_("the two models to compare in detail; by default the best two"),
        listing("MODEL", NAME, 2, words=2),
    )
    by: str | None = option(None, COMPARING, N_("group by a fold, run or slice column, or by split or length"), COLUMN)
    slices: tuple[tuple[str, tuple[str, ...]], ...] = option(
        (),
        COMPARING,
        N_("compare the documents for which this holds with the rest"),
        Kind("NAME:CONDITION", parse_slice),
        repeats=True,
        flag="--slice",
    )
    systems: tuple[tuple[str, str], ...] = option(
        (),
        COMPARING,
        N_("count a model as a run of this system; * matches anything"),
        replace(RENAMING, metavar="MODEL=SYSTEM"),
        repeats=True,
        flag="--system",
    )
    names: tuple[tuple[str, str], ...] = option(
        (), COMPARING, N_("rename a model"), RENAMING, repeats=True, flag="--name"
    )
    detail: tuple[str, ...] = option(
        (), COMPARING, N_("also report this single run of a system"), Kind("MODEL"), repeats=True
    )
    require: tuple[str, ...] = option(
        (),
        ACCEPTANCE,
        N_("exit with status 3 unless this holds, such as macro_f1>=0.8 or each_recall>=0.85"),
        Kind("RULE"),
        repeats=True,
    )
    no_worse_than: str | None = option(
        None, ACCEPTANCE, N_("exit with status 3 if a class's recall has fallen below this model's"), Kind("MODEL")
    )

    rule: str | None = None  # how every class's threshold is chosen: a key of `metrics.thresholds.RULES`
    target: float = 0.9  # the rule's own number: the threshold, the least recall or the least precision
    costs: tuple[float, float] = (1.0, 1.0)  # of a false positive and of a false negative
    # (model, class, threshold), which overrule the rule. The option names a file of them.
    thresholds: tuple[tuple[str, str, float], ...] = option(
        (), THRESHOLDS, N_("use the thresholds in this exported table"), Kind("FILE", Path), sets=lambda path: {}
    )
    tune_on: str | None = option(
        None, THRESHOLDS, N_("choose the thresholds on this split, and judge them on another"), Kind("SPLIT")
    )
    threshold_class: str | None = option(None, THRESHOLDS, N_("the class whose threshold the report draws"), LABEL)
    prevalence: float | None = option(
        None, THRESHOLDS, N_("also draw the curves for this share of positives"), _PREVALENCE
    )
    abstain_below: float | None = option(
        None, THRESHOLDS, N_("leave a document to people where the top score is below this"), NUMBER
    )
    fallback: str | None = option(
        None, THRESHOLDS, N_("with --abstain-below, predict this class for those documents instead"), LABEL
    )
    min_accuracy: float | None = option(
        None, THRESHOLDS, N_("abstain as little as possible at this accuracy or more"), SHARE
    )

    @property
    def scope(self) -> Scope:
        return Scope(self.split, self.level, self.hidden_models, self.tune_on, self.where)

    @property
    def for_results(self) -> ResultSettings:
        return ResultSettings(self.exclude, self.beta, self.ordered, self.class_order, self.level, self.asks_for_texts)

    @property
    def asks_for_texts(self) -> bool:
        """Whether the built-in model is to read them, however large the corpus."""
        return self.built_in or self.explain


def _with_target(rule: str, help: str, kind: Kind) -> Option:
    return Option(THRESHOLDS, help, kind, sets=lambda target: {"rule": rule, "target": target})


# Each sets `Settings.rule`, so only one of them can be given.
RULE_OPTIONS = {
    "threshold": _with_target("fixed", N_("predict a class where its score is at least this"), NUMBER),
    "min_recall": _with_target("min_recall", N_("the best precision at this recall or more"), SHARE),
    "min_precision": _with_target("min_precision", N_("the best recall at this precision or more"), SHARE),
    "best": Option(
        THRESHOLDS,
        N_("the break-even point, the best Fβ or the best Youden's J"),
        one_of(("break-even", "f-beta", "youden")),
        sets=lambda name: {"rule": name.replace("-", "_")},
    ),
    "costs": Option(
        THRESHOLDS,
        N_("the lowest cost, given what each kind of error costs"),
        _COSTS,
        sets=lambda costs: {"rule": "cost", "costs": costs},
    ),
}
