from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import evenpoint
from desk_data import corpus_of, simulated
from evenpoint.analysis.analysis import Analysis
from evenpoint.data.edits import AssignSplit, Drop, MapClasses, Relabel
from evenpoint.data.settings import Settings
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Queue, names_of


def decided(corpus, *decisions):
    corrections = Corrections.of(corpus)
    for row, labels in decisions:
        corrections = corrections.then([corrections.draft(row, labels, "me", "suspects")])
    return corrections


def labels(corpus):
    return ["".join(names_of(corpus, row)) for row in range(len(corpus))]


def test_the_last_word_counts_and_a_skip_takes_nothing_back():
    corrections = decided(corpus_of("aabb"), (0, "b"), (0, None), (1, "b"), (1, "a"))
    assert labels(corrections.corpus) == list("babb")
    assert list(corrections.changed) == [0]
    assert labels(replace(corrections, edits=corrections.edits[:-1]).corpus) == list("bbbb")
    assert labels(corrections.original) == list("aabb")


def test_skipped_documents_come_round_again():
    queue = Queue("some", np.array([2, 0, 1]), "")
    steps = [(2, None), (0, "a"), (1, None), (2, None), (1, "a"), (2, "a")]
    places = [decided(corpus_of("aab"), *steps[:done]).next_place(queue) for done in range(7)]
    assert places == [0, 1, 2, 0, 2, 0, None]


def test_predictions_and_scores_keep_their_classes_when_classes_come_and_go():
    evaluation, _truth = simulated(["margins"], classes=3, documents=30)
    emptied = [(row, ["a"]) for row in evaluation.gold.members(1).tolist()]
    after = decided(evaluation.corpus, *emptied).apply_to(evaluation)
    assert (after.corpus.classes, after.classes) == (("a", "c0", "c2"), ("a", "c0", "c2", "c1"))
    old, new = evaluation.models[0], after.models[0]
    assert (np.array(after.classes)[new.predicted.single] == np.array(evaluation.classes)[old.predicted.single]).all()
    assert new.scores.column(3) is old.scores.column(1)


def test_a_third_class_keeps_the_positive_one_and_its_figures():
    random = np.random.default_rng(0)
    gold = random.choice(["ham", "spam"], 200)
    frame = pd.DataFrame({"label": gold, "score_spam": np.clip(random.normal(0.3 + 0.4 * (gold == "spam"), 0.2), 0, 1)})
    before = evenpoint.evaluate(frame).analysis
    after = Analysis(decided(before.loaded.corpus, (0, ["both"])).apply_to(before.loaded), Settings())
    assert after.evaluation.classes[after.evaluation.positive] == "spam"
    old, new = (each.results[0].average("macro", "roc_auc") for each in (before, after))
    assert new == pytest.approx(old, abs=0.01)


def test_two_classes_have_a_positive_one_once_a_stray_third_is_relabelled():
    frame = pd.DataFrame(
        {"label": ["ham", "ham", "ham", "spam", "spam", "zzz"], "prediction": ["ham", "spam", "zzz"] * 2}
    )
    loaded = evenpoint.evaluate(frame).analysis.loaded
    after = decided(loaded.corpus, (5, ["ham"])).apply_to(loaded, True)
    assert (loaded.positive, after.classes[after.positive]) == (None, "spam")


def test_a_document_that_gets_a_label_is_evaluated_and_no_longer_counts_as_unlabelled():
    frame = pd.DataFrame({"label": ["a", None, "b", None], "prediction": list("aabb")})
    loaded = evenpoint.evaluate(frame).analysis.loaded
    for corrected in (False, True):
        analysis = Analysis(decided(loaded.corpus, (1, "b")).apply_to(loaded, corrected), Settings())
        assert analysis.results[0].overall["accuracy"] == pytest.approx(2 / 3)
        assert [each.text[:10] for each in analysis.dataset.corpus.findings if each.code == "unlabelled"] == [
            "1 document"
        ]


def test_keeping_no_label_is_a_skip():
    assert decided(corpus_of(["a", None]), (1, ())).history[0][1].action == "skip"


def test_merging_classes_adds_their_probabilities():
    evaluation, _truth = simulated(["probabilities"], classes=3, documents=30)
    merged = Corrections.of(evaluation.corpus, [MapClasses((("c2", "c0"),))]).apply_to(evaluation)
    old, new = evaluation.models[0].scores, merged.models[0].scores
    assert (merged.classes, merged.positive is not None) == (("c0", "c1"), True)
    assert new.column(0).values == pytest.approx(old.column(0).values + old.column(2).values)
    assert (merged.gold.single == evaluation.gold.single % 2).all()


def test_decisions_follow_a_merge_in_the_log_and_never_bring_a_class_back():
    corrections = decided(corpus_of("aabbc", "vwxyz"), (0, "c"), (4, "a"))
    late = corrections.draft(1, "c", "someone with an older workbook", "suspects")
    merged = corrections.then([MapClasses((("c", "b"),)), late])
    assert (labels(merged.corpus), merged.classes, list(merged.changed)) == (list("bbbba"), ("a", "b"), [0, 1, 4])
    swapped = corrections.then([MapClasses((("a", "b"), ("b", "a")))])
    assert labels(swapped.corpus) == list("cbaab")


@pytest.mark.parametrize(
    ("after", "wanted"),
    [
        ("AAbbcc", "cAAbcc"),  # a was renamed
        ("aabbCC", "CaabCC"),  # so was the class that a decision gives
        ("aabbbb", "baabbb"),  # c was merged into b
        ("aabb", "aaab"),  # c has gone with its documents: that decision is not applied
    ],
)
def test_decisions_follow_classes_that_the_source_renames_or_merges(after, wanted):
    edits = decided(corpus_of("aabbcc", "uvwxyz"), (0, "c"), (2, "a")).edits
    again = Corrections.of(corpus_of(after, "uvwxyz"[: len(after)]), edits)
    assert ("".join(labels(again.corpus)), len(again.replay.unmatched)) == (wanted, int(len(after) < 6))


def test_a_decision_survives_a_new_split():
    corpus = corpus_of("aabb", "wxyz")
    old, new = (replace(corpus, splits=pd.Categorical(list(names))) for names in ("ttde", "dett"))
    for source in (corpus, old):
        assert labels(Corrections.of(new, decided(source, (0, "b")).edits).corpus) == list("babb")


def test_edits_on_many_documents_find_them_again_and_tell_copies_apart():
    keys = Corrections.of(corpus_of("aaabb", "xxyzw")).documents.keys_of
    edits = [
        Drop(keys(np.array([1]))),
        Relabel(keys(np.array([2, 4])), ("c",)),
        AssignSplit(keys(np.array([3])), "test"),
    ]
    again = Corrections.of(corpus_of("baaba", "zxxvy"), edits)
    assert (labels(again.corpus), again.corpus.in_split("test").tolist()) == (
        ["b", "a", "", "b", "c"],
        [True] + [False] * 4,
    )
    assert (again.corpus.labelled.sum(), again.relabelled.tolist(), again.replay.unmatched) == (4, [4], [edits[1]])


def test_an_unlabelled_document_can_be_labelled_and_a_multi_label_one_emptied():
    assert labels(decided(corpus_of(["a", None, "b"]), (1, "b")).corpus) == list("abb")
    assert labels(decided(corpus_of([["a", "b"], ["b"]]), (0, ""), (1, "ba")).corpus) == ["", "ab"]


@pytest.mark.parametrize(
    ("before", "after", "rows"),
    [
        (("aab", "xyz", "123"), ("baa", "zyx", "321"), [2]),  # sorted otherwise
        (("aab", "xyz", "123"), ("aab", "Xyz", "123"), []),  # its text was edited
        (("aab", "xyz", "123"), ("cab", "xyz", "123"), []),  # someone else changed its label
        (("aab", "xyz", "123"), ("aab", "yxz", "123"), []),  # the ids were dealt again
        (("aab", "xyz"), ("baab", "wxyz"), [1]),  # no ids, and a row put in front
        (("aab", "xyz"), ("ab", "yz"), []),  # it is gone
        (("aab", "xxz"), ("aab", "xxz"), [0]),  # one of two copies
        (("aab", "xxz"), ("baab", "wxxz"), []),  # and now nothing tells which
        (("aab",), ("aab",), [0]),  # labels alone
        (("aab",), ("aabb",), []),
    ],
)
def test_a_decision_applies_only_to_the_very_document(before, after, rows):
    decision = decided(corpus_of(*before), (0, "b")).history[0][1]
    again = Corrections.of(corpus_of(*after), [decision])
    assert list(again.changed) == rows
    assert again.replay.unmatched == ([] if rows else [decision])
