from dataclasses import replace

import numpy as np
import pytest

from desk_data import corpus_of, evaluation_of, simulated
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of


def decided(corpus, *decisions):
    corrections = Corrections.of(corpus)
    for row, labels in decisions:
        corrections = corrections.plus([row], [corrections.draft(row, labels, "me", "suspects")])
    return corrections


def labels(corpus):
    return ["".join(names_of(corpus, row)) for row in range(len(corpus))]


def test_the_last_word_counts_and_a_skip_takes_nothing_back():
    corrections = decided(corpus_of("aabb"), (0, "b"), (0, None), (1, "b"), (1, "a"))
    assert labels(corrections.corpus) == list("babb")
    assert list(corrections.changed) == [0]
    assert labels(corrections.without_last().corpus) == list("bbbb")
    assert labels(corrections.original) == list("aabb")


def test_skipped_documents_come_round_again():
    queue = np.array([2, 0, 1])
    steps = [(2, None), (0, "a"), (1, None), (2, None), (1, "a"), (2, "a")]
    places = [decided(corpus_of("aab"), *steps[:done]).next_place(queue) for done in range(7)]
    assert places == [0, 1, 2, 0, 2, 0, None]


def test_predictions_and_scores_keep_their_classes_when_classes_come_and_go():
    evaluation, _truth = simulated(["margins"], classes=3, documents=30)
    emptied = [(row, ["a"]) for row in evaluation.gold.members(1).tolist()]
    after = decided(evaluation.corpus, *emptied).applied_to(evaluation)
    assert (after.corpus.classes, after.classes) == (("a", "c0", "c2"), ("a", "c0", "c2", "c1"))
    old, new = evaluation.models[0], after.models[0]
    assert (np.array(after.classes)[new.predicted.single] == np.array(evaluation.classes)[old.predicted.single]).all()
    assert new.scores.column(3) is old.scores.column(1)


def test_a_third_class_ends_a_two_class_task():
    evaluation = replace(evaluation_of(corpus_of("aabb"), model="abab"), positive=1)
    assert decided(evaluation.corpus, (0, "b")).applied_to(evaluation).positive == 1
    assert decided(evaluation.corpus, (0, "c")).applied_to(evaluation).positive is None


def test_an_unlabelled_document_can_be_labelled_and_a_multi_label_one_emptied():
    evaluation = evaluation_of(corpus_of(["a", None, "b"]))
    assert decided(evaluation.corpus, (1, "b")).applied_to(evaluation).rows.tolist() == [0, 1, 2]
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
    assert again.unmatched == (() if rows else (decision,))
