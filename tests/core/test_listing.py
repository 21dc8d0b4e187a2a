import numpy as np
import pandas as pd
import pytest

import evenpoint
from evenpoint.analysis import selections
from evenpoint.analysis.listing import Listing


@pytest.fixture
def result():
    frame = pd.DataFrame(
        {
            "id": ["10", "9", "2", "1"],
            "text": ["Late GOAL", "利率下调", "a goal (2.0)", "rates"],
            "label": ["sport", "money", "sport", "money"],
            "score_sport": [0.9, 0.2, 0.3, 0.6],
            "score_money": [0.1, 0.8, 0.7, 0.4],
        }
    )
    return evenpoint.evaluate(frame, positive="sport").analysis.results[0]


def ids(listing):
    return [listing.id(index) for index in range(len(listing))]


def test_a_cell_lists_its_documents(result):
    money, sport = 0, 1
    listing = Listing.of(result.evaluation, selections.in_cell(result, sport, money), None)
    assert (ids(listing), listing.gold(0), listing.predicted(0), listing.score(0)) == (["2"], "sport", "money", 0.3)
    assert listing.is_wrong(0)


def test_search_is_literal_and_ignores_case(result):
    listing = Listing.of(result.evaluation, None, None)
    assert [ids(listing.matching(query)) for query in ("goal", "利率", "(2.", ".*", "9")] == [
        ["10", "2"],
        ["9"],
        ["2"],
        [],
        ["9"],
    ]


def test_sorting(result):
    listing = Listing.of(result.evaluation, None, None)
    assert ids(listing.sorted_by("id", descending=False)) == ["1", "2", "9", "10"]
    assert ids(listing.sorted_by("score", descending=True)) == ["10", "1", "2", "9"]
    assert ids(listing.sorted_by("predicted", descending=False)) == ["9", "2", "10", "1"]
    assert ids(listing.sorted_by("text", descending=True))[0] == "9"
    some = listing.matching("goal")
    assert ids(some.sorted_by("id", descending=False)) == ids(some.sorted_by("text", descending=True)) == ["2", "10"]


@pytest.mark.parametrize("descending", [False, True])
def test_many_scores_sort_exactly_with_the_absent_ones_last(descending):
    random = np.random.default_rng(0)
    scores = np.where(random.random(2000) < 0.1, np.nan, random.normal(size=2000).round(1))
    frame = pd.DataFrame({"label": random.choice(["a", "b"], 2000), "prediction": "a", "score_a": scores})
    listing = Listing.of(evenpoint.evaluate(frame, positive="a").analysis.evaluation, None, None)
    listing = listing.sorted_by("score", descending)
    np.testing.assert_array_equal(scores[listing.rows], pd.Series(scores).sort_values(ascending=not descending))
