import csv
import json

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from scipy.stats import binom

import evenpoint
from evenpoint.cli.main import run
from evenpoint.metrics.agreement import Votes
from evenpoint.metrics.annotator_errors import _upper_tail, find_confusions, weak_annotators
from evenpoint.metrics.consensus import find_consensus
from evenpoint.review.corrections import Corrections
from evenpoint.review.scorecards import Scorecards
from evenpoint.review.spot_check import error_rates_by, spot_check

CLASSES = np.array(["农学", "理学", "工学", "医学"])


def team(seed, accuracy, documents=300, shares=(0.25,) * 4):
    """A row per document and a column per annotator, and the true classes."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(shares), documents, p=shares)
    wrong = random.random((documents, np.shape(accuracy)[-1])) > accuracy
    return (truth[:, None] + wrong * random.integers(1, len(shares), wrong.shape)) % len(shares), truth


def votes_of(grid):
    rows, annotators = np.nonzero(grid >= 0)
    return Votes(len(grid), grid.max() + 1, rows, annotators, grid[rows, annotators]), np.full(len(grid), -1)


def in_pairs(grid):
    """Each two annotators share a batch of their own."""
    return np.where(np.arange(3) == np.arange(len(grid))[:, None] % 3, -1, grid)


@pytest.fixture
def frame():
    """B is careless, and C takes one class for another."""
    grid, truth = team(0, [0.96, 0.55, 0.96, 0.94])
    grid[(truth == 0) & (np.arange(300) % 3 > 0), 2] = 1
    columns = {"id": range(300), "text": [f"=text {row}" for row in range(300)]}
    return pd.DataFrame(columns | dict(zip(["A", "B", "C", "../D"], CLASSES[grid.T], strict=True))), CLASSES[truth]


def test_one_sentence_names_the_careless_and_the_confused(frame):
    frame, truth = frame
    result = evenpoint.agreement(frame)
    assert repr(result).startswith("B is right least often; C takes “农学” for “理学”.\n")
    actual = [(frame[name] == truth).mean() for name in frame.columns[2:]]
    assert result.scorecards()["estimated_accuracy"].tolist() == pytest.approx(actual, abs=0.03)
    assert [finding["code"] for finding in result.json["findings"]].count("annotator-confuses") == 1


def test_the_consensus_beats_the_majority_and_knows_where_it_is_unsure(frame):
    frame, truth = frame
    result = evenpoint.agreement(frame)
    consensus, annotations = result.consensus(), result.annotations
    right = (consensus["label"] == truth).to_numpy()
    by_majority = np.array([*annotations.corpus.classes, ""])[annotations.corpus.gold.single] == truth
    assert right.mean() > by_majority.mean() + 0.04
    queue = annotations.disagreements().rows
    assert set(np.flatnonzero(~right)) <= set(queue[: len(queue) // 3])
    assert consensus["B"].tolist() == frame["B"].tolist()


@pytest.mark.parametrize("shares", [(0.99, 0.01), (0.9, 0.1), (0.7, 0.2, 0.07, 0.03)])
def test_weights_do_no_harm_where_all_are_alike(shares):
    grid, truth = team(1, [0.95] * 3, 3000, shares)
    votes, unknown = votes_of(grid)
    assert np.mean(find_consensus(votes, unknown).codes == truth) >= np.mean(votes.majority[0] == truth) - 0.001


def test_the_intervals_cover_the_true_accuracy():
    accuracy = np.array([0.9, 0.8, 0.7])
    found = np.array([find_consensus(*votes_of(team(seed, accuracy, 200)[0])).intervals for seed in range(100)])
    assert 0.92 < np.mean((found[..., 0] < accuracy) & (accuracy < found[..., 1])) < 0.995


@pytest.mark.parametrize("people", [3, 8])
def test_nobody_is_blamed_for_chance_or_for_hard_documents(people):
    def blamed(seed):
        grid = team(seed, np.repeat([0.95, 0.6], 60)[:, None] * np.ones(people), 120)[0]
        grid[:60, 0] = -1  # the first annotator got only the hard half
        votes = votes_of(grid)
        return len(weak_annotators(*votes)) or find_confusions(*votes).beyond_chance.any()

    assert np.mean([bool(blamed(seed)) for seed in range(150)]) <= 0.05


def test_pairs_show_a_weak_annotator_but_not_a_hard_batch():
    assert weak_annotators(*votes_of(in_pairs(team(0, [0.95, 0.95, 0.6], 900)[0]))).tolist() == [2]
    hard = np.where(np.arange(900) % 3, 0.95, 0.6)[:, None] * np.ones(3)
    assert not len(weak_annotators(*votes_of(in_pairs(team(0, hard, 900)[0]))))


def test_one_expert_does_not_make_the_others_weak():
    assert not len(weak_annotators(*votes_of(team(0, [1, 0.8, 0.8, 0.8], 5000)[0])))


def test_of_two_annotators_only_settled_labels_tell_the_better():
    grid, truth = team(0, [0.97, 0.7])
    annotations = evenpoint.agreement(pd.DataFrame(CLASSES[grid], columns=["A", "B"])).annotations
    disputed, corrections = annotations.disagreements().rows.tolist(), Corrections.of(annotations.corpus)
    assert (annotations.open_ties(None), Scorecards(annotations).summary()) == (len(disputed), "")
    drafts = [corrections.draft(row, [CLASSES[truth[row]]], "me", "") for row in disputed]
    cards = Scorecards(annotations, corrections.then(drafts))
    assert cards.summary() == "B is right least often."
    assert cards.on_settled.accuracy == pytest.approx((grid == truth[:, None])[disputed].mean(axis=0))


def test_the_binomial_tail():
    for hits, trials, chance in [(5, 5, 0.3), (12, 40, 0.1), (5200, 10_000, 0.5)]:
        assert _upper_tail(hits, trials, chance) == pytest.approx(binom.sf(hits - 1, trials, chance))


def test_a_slip_of_the_keyboard_is_pointed_out():
    labels = ["positive", "negative"] * 50
    result = evenpoint.agreement(pd.DataFrame({"A": labels, "B": ["postive", *labels[1:]]}))
    assert [finding["text"] for finding in result.json["findings"]] == [
        "“postive”, with 1 vote, may be a slip for “positive”."
    ]


def test_the_command_hands_over_the_consensus_and_the_feedback(frame, tmp_path, monkeypatch, capsys):
    frame, _truth = frame
    monkeypatch.chdir(tmp_path)
    frame.to_csv("v.csv", index=False)
    assert run(["agreement", "v.csv", "--consensus", "v.csv"], None) == 2
    assert run(["agreement", "v.csv", "--consensus", "c.csv", "--final", "f.jsonl", "--feedback", "out"], None) == 0
    rows = list(csv.DictReader((tmp_path / "c.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert list(rows[0]) == ["id", "label", "confidence", "basis"]
    first = json.loads((tmp_path / "f.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert (first["text"], first["B"]) == ("=text 0", frame["B"][0])
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [f"feedback-{who}.xlsx" for who in "ABCD"]
    _header, *lines = load_workbook("out/feedback-C.xlsx").worksheets[0].iter_rows()
    differing = {row["id"] for row, given in zip(rows, frame["C"], strict=True) if row["label"] not in ("", given)}
    assert {line[0].value for line in lines} == differing
    assert [cell.value for cell in lines[0][2:4]] == ["理学", "农学"]
    assert lines[0][1].data_type == "s"


def test_the_random_sample_tells_annotators_and_batches_apart():
    frame = pd.DataFrame(
        {"label": ["x", "y"] * 300, "标注员": ["甲", "乙", "丙"] * 200, "site": ["a"] * 300 + ["b"] * 300}
    )
    corrections = Corrections.of(evenpoint.evaluate(corpus=frame).analysis.loaded.corpus)
    sample = spot_check(corrections.original)
    rows = sample.rows[:150].tolist()
    wrong = [row for row in rows if row % 6 == 1 or row % 25 == 0]
    drafts = [corrections.draft(row, "z" if row in wrong else frame["label"][row], "me", sample.key) for row in rows]
    (errors,) = error_rates_by(corrections.then(drafts), sample)
    assert dict(zip(errors.groups, errors.checked, strict=True)) == frame["标注员"][rows].value_counts().to_dict()
    assert dict(zip(errors.groups, map(len, errors.wrong), strict=True)) == {
        name: (frame["标注员"][wrong] == name).sum() for name in "甲乙丙"
    }
    assert np.array(errors.groups)[errors.worse].tolist() == ["乙"]
    assert not error_rates_by(corrections.then(drafts), sample, "site")[1].worse.any()
