import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from desk_data import corpus_of
from evenpoint.base.errors import Refusal
from evenpoint.data.labels import Labels
from evenpoint.report.changes import changes_table
from evenpoint.review import repairs
from evenpoint.review.corrections import Corrections
from evenpoint.review.remedies import REMEDIES
from evenpoint.review.splitting import make_splits, stratify

LONG = "the quick brown fox jumps over the lazy dog beside the river bank"


def work(labels, texts=None, splits=None):
    corpus = corpus_of(labels, texts or [f"text {n}" for n in range(len(labels))])
    return Corrections.of(replace(corpus, splits=splits and pd.Categorical(splits)))


def after(corrections, repair):
    """Each document's labels, or None where it is dropped."""
    done = corrections.then(repair.edits)
    return ["|".join(done.labels(row)) if kept else None for row, kept in enumerate(done.corpus.kept)]


def lines(table, *titles):
    return list(zip(*(column.values for column in table.columns if column.title in titles), strict=True))


def test_relabelling_touches_only_what_differs_and_nothing_dropped():
    first = work(["a", "b", None, "a"])
    first = first.then(repairs.drop(first, np.array([3])).edits)
    repair = repairs.relabel(first, np.arange(4), ("b",))
    assert (after(first, repair), sorted(repair.rows)) == (["b", "b", "b", None], [0, 2])
    assert not repairs.drop(first, np.array([3])).edits


def test_a_label_is_added_to_or_removed_from_those_that_documents_have():
    first = work([["a"], ["a", "b"], [], ["c"]])
    assert after(first, repairs.add_label(first, np.arange(3), "b")) == ["a|b", "a|b", "b", "c"]
    assert after(first, repairs.remove_label(first, np.arange(4), "a")) == ["", "b", "", "c"]


def test_classes_swap_and_merge_and_their_definitions_follow():
    first = work(["a", "b", "c"])
    first = first.then(repairs.define_classes(first, {"a": "first", "b": "second", "c": "", "new": ""}).edits)
    assert (first.classes, first.corpus.classes) == (("a", "b", "c", "new"), ("a", "b", "c"))
    swap = repairs.rename_classes(first, [("a", "b"), ("b", "a")])
    assert (after(first, swap), first.then(swap.edits).definitions) == (["b", "a", "c"], {"b": "first", "a": "second"})
    for before, into, kept in (("a", "b", {"b": "second"}), ("b", "c", {"a": "first", "c": "second"})):
        merge = repairs.rename_classes(first, [(before, into)])
        assert (merge.summary[:5], first.then(merge.edits).definitions) == ("Merge", kept)
    assert after(first, repairs.rename_classes(first, [("a", "Ｂ"), ("c", "C")])) == ["b", "b", "C"]
    for renamings, cause in (([("z", "a")], "no class “z”"), ([("a", " ")], "one new"), (["ab", "ac"], "one new")):
        with pytest.raises(Refusal, match=cause):
            repairs.rename_classes(first, renamings)


@pytest.mark.parametrize(
    ("key", "labels", "texts", "splits", "expected"),
    [
        ("duplicates", [None, *"aabaaa"], ["x", "x", " x", "x", "x", "", ""], "1111211", [None, "a", None, *"baaa"]),
        ("leaks", "abaaaa", ["x", "x", "x", "x", "", ""], "113213", [None, None, *"aaaa"]),
        ("near-leaks", "aaaa", [LONG, LONG + "s", "other", LONG + "!"], "1312", [None, *"aaa"]),
        ("conflicts", [*"baaabcc", None], list("xxxyyzzx"), None, [*"aaa", None, None, *"cc", ""]),
        ("typos", ["sport"] * 20 + ["sprot"], None, None, ["sport"] * 21),
        ("empty", "ab", [" ", "x"], None, [None, "b"]),
        ("damaged", "ab", ["x", "x\ufffd"], None, ["a", None]),
    ],
)
def test_a_remedy_mends_its_fault_and_then_finds_nothing(key, labels, texts, splits, expected):
    first = work(list(labels), texts, splits and [{"1": "train", "2": "dev", "3": "test"}[n] for n in splits])
    repair = REMEDIES[key].prepare(first).with_author("me")
    assert after(first, repair) == expected
    assert {row for row, (old, new) in enumerate(zip(labels, expected, strict=True)) if (old or "") != new} <= set(
        repair.rows
    )
    assert not REMEDIES[key].prepare(first.then(repair.edits)).edits


@pytest.mark.parametrize("seed", range(5))
def test_splits_are_stratified_and_keep_groups_whole(seed):
    random, shares = np.random.default_rng(seed), np.array([0.7, 0.1, 0.2])
    group = np.unique(random.integers(4000, size=3000), return_inverse=True)[1]
    codes = np.minimum(random.zipf(1.4, group.max() + 1), 60)[group] - 1
    alone = stratify(Labels.from_codes(codes), np.arange(3000), shares, seed)
    grouped = stratify(Labels.from_codes(codes), group, shares, seed)
    assert len(set(zip(group, grouped, strict=True))) == group.max() + 1
    for split, slack in ((alone, 1), (grouped, 3)):
        table = pd.crosstab(codes, split).to_numpy()
        assert np.abs(table - table.sum(axis=1, keepdims=True) * shares).max() < slack
        assert np.abs(table.sum(axis=0) - 3000 * shares).max() < 2 * slack
        assert table[:, 0].all()


def test_with_several_labels_each_class_is_shared_out():
    has = np.random.default_rng(0).random((2000, 6)) < [0.005, 0.01, 0.05, 0.1, 0.3, 0.6]
    split = stratify(Labels.from_pairs(2000, *has.nonzero()), np.arange(2000), np.array([8.0, 2]), 0)
    assert np.abs(has[split == 1].sum(axis=0) - 0.2 * has.sum(axis=0)).max() <= 1


def test_splits_follow_their_seed_and_keep_near_duplicates_together():
    first = work(["a", "b"] * 20, [*(f"{LONG} {n}" for n in range(6)), *(f"{n * 7919:x}" for n in range(34))])
    one, same, other = (first.then(make_splits(first, (3, 1), seed).edits).corpus.splits for seed in (0, 0, 1))
    assert (list(one), len(set(one[:6])), Counter(one)) == (list(same), 1, {"train": 30, "test": 10})
    assert list(one) != list(other)
    with pytest.raises(Refusal, match="test would be empty"):
        make_splits(work(["a", "b"], ["x", "x"]), (1, 1))


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
def test_the_list_of_changes_has_bulk_edits_in_local_time_and_those_not_applied(monkeypatch, request):
    first = work(["a", "b", "b", "c"], list("wxyz"))
    repair = repairs.relabel(first, np.array([1, 2]), ("a",)) + repairs.drop(first, np.array([0, 3]))
    edits = [replace(edit, time="2026-01-01T20:00:00Z") for edit in repair.edits]
    edits += repairs.rename_classes(first, [("c", "d")]).edits
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        brief = changes_table(first.then(edits), each_document=False)
    assert lines(brief, "Document", "Before", "After", "Status") == [
        ("2 documents", "b", "a", "changed"),
        ("2 documents", "various", "", "dropped"),
        ("Class", "c", "d", "renamed"),
    ]
    assert (lines(brief, "Time")[0], list(brief.documents(1, 0).find())) == (("2026-01-02 04:00:00",), [0, 3])
    changed_source = work(["a", "b", "b", "c"], ["w", "x", "other", "z"])
    assert lines(changes_table(changed_source.then(edits[:2])), "Document", "Status", "Text") == [
        ("2", "changed", "x"),
        ("1 document", "not applied", ""),
        ("1", "dropped", "w"),
        ("4", "dropped", "z"),
    ]
