"""Pass or fail."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import invented
from evenpoint.base.errors import Refusal
from evenpoint.cli.main import run
from evenpoint.report.compose import in_brief
from evenpoint.report.writers.json_report import report_json
from evenpoint.report.writers.text import as_text


def with_recalls(name, *hits_of):
    """A class for each (hits, documents). Its first documents are the missed ones."""
    gold = np.repeat(np.arange(len(hits_of)), [documents for _hits, documents in hits_of])
    missed = np.concatenate([np.arange(documents) < documents - hits for hits, documents in hits_of])
    return gold, invented.model(name, np.where(missed, (gold + 1) % len(hits_of), gold))


def requirements(gold, *models, **settings):
    return report_json(invented.analysis(gold, *models, **settings))["requirements"]


@pytest.mark.parametrize(
    ("rule", "met", "failing"),
    [
        ("each_recall>=0.85", False, ["c0"]),
        ("each_recall > 85%", False, ["c0", "c1"]),
        ("Each_Recall ≥ ８４％", True, []),
        ("each_fnr<=0.15", False, ["c0"]),
        ("accuracy>=0.86", True, []),
        ("macro_roc_auc>=0.1", False, []),  # undefined without scores
        ("each_auc>=0.1", False, ["c0", "c1", "c2"]),
        ("Macro AP>=0.1", False, []),
    ],
)
def test_unrounded_figures_decide(rule, met, failing):
    (found,) = requirements(*with_recalls("m", (130, 153), (17, 20), (30, 30)), require=(rule,))
    assert (found["model"], found["rule"], found["met"], found["failing"]) == ("m", rule, met, failing)


@pytest.mark.parametrize(("hits", "documents", "printed"), [(130, 153, "0.8497"), (16_999, 19_999, "0.84999")])
def test_a_figure_that_fails_never_prints_like_one_that_passes(hits, documents, printed):
    gold, model = with_recalls("m", *[(hits, documents)] * 3)
    text = as_text(in_brief(invented.analysis(gold, model, require=("each_recall>=0.85", "macro_f1>=0.85"))))
    assert f"m scores {printed} on macro F1" in text
    assert "0.850" not in text


@pytest.mark.parametrize(("hits", "limit"), [(88, 0.85), (100, 0.99), (0, 0.01), (80, 0.85)])
def test_so_many_more_documents_take_the_interval_off_the_limit(hits, limit):
    (found,) = requirements(*with_recalls("m", (hits // 2, 50), (hits // 2, 50)), require=(f"accuracy>={limit}",))
    assert not found["settled"]
    for share, straddles in ((0.9, True), (1.1, False)):
        documents = 100 + share * found["more_documents"]
        low, high = proportion_confint(hits / 100 * documents, documents, method="wilson")
        assert (low < limit < high) == straddles


def test_one_class_that_surely_fails_settles_it():
    (found,) = requirements(*with_recalls("m", (10, 100), (84, 100), (90, 100)), require=("each_recall>=0.85",))
    assert (found["failing"], found["settled"]) == (["c0", "c1"], True)


def test_no_worse_than_is_the_one_sided_exact_test_after_holm():
    gold, old = with_recalls("old", *[(90, 100)] * 4)
    _gold, new = with_recalls("new", (83, 100), (85, 100), (90, 100), (100, 100))
    (regression,) = invented.analysis(gold, old, new, no_worse_than="old").outcomes
    raw = [stats.binomtest(lost, lost, alternative="greater").pvalue for lost in (7, 5)]
    assert regression.p_values == pytest.approx(multipletests([*raw, 1, 1], method="holm")[1])
    assert (regression.system.name, regression.failing) == ("new", ["c0"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"require": ("macro_f1",)}, "put it in quotes"),
        ({"require": ("accuracy>=85",)}, "end in %"),
        ({"require": ("each_mcc>=0.5",)}, "not a figure of a class"),
        ({"require": ("skill>=0.5",)}, "not a metric"),
        ({"no_worse_than": "older"}, "not one of m"),
        ({"no_worse_than": "m"}, "no other model"),
    ],
)
def test_a_requirement_that_cannot_be_judged_is_refused(settings, message):
    with pytest.raises(Refusal, match=message):
        invented.analysis(*with_recalls("m", (1, 2), (1, 2)), **settings)


@pytest.mark.parametrize(("limit", "status", "outcome"), [(0.75, 0, "pass"), (0.76, 3, "fail")])
def test_the_exit_status_follows_and_everything_is_still_written(tmp_path, capsys, limit, status, outcome):
    (file := tmp_path / "m.csv").write_text("label,prediction\na,a\na,a\nb,b\nb,a\n")
    assert (
        run(
            [
                "report",
                str(file),
                "--require",
                f"accuracy>={limit}",
                "--out",
                str(tmp_path / "out"),
                "--lang",
                "en",
            ],
            None,
        )
        == status
    )
    assert f"{outcome.title()}: m" in capsys.readouterr().out
    assert f",{outcome},0.75," in (tmp_path / "out" / "requirements.csv").read_text(encoding="utf-8-sig")
