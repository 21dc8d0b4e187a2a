import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse.csgraph import connected_components

from evenpoint.data.texts import TextColumn
from evenpoint.text import near_duplicates
from evenpoint.text.near_duplicates import NONE, NearDuplicates


def search(texts):
    return NearDuplicates(TextColumn(pa.array(texts, pa.string())))


def brute_force(texts):
    plain = ["".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower())) for text in texts]
    sets = [{text[at : at + 5] for at in range(max(len(text) - 4, 1))} for text in plain]
    jaccard = np.array([[len(one & other) / len(one | other) for other in sets] for one in sets])
    np.fill_diagonal(jaccard, 0)
    return jaccard


@pytest.mark.parametrize("alphabet", ["abcdefghijklmnopqrstuvwxyz  ,", "abAB", "的一是在不了有和人这中大，ＡａA1１"])
@pytest.mark.parametrize("longest", [12, 80, 600])
@pytest.mark.parametrize("crowded", [2, 16])
def test_the_search_equals_brute_force(alphabet, longest, crowded, monkeypatch):
    monkeypatch.setattr(near_duplicates, "CROWDED", crowded)
    random = np.random.default_rng(longest)
    texts = ["x" + "".join(random.choice(list(alphabet), random.integers(longest))) for _text in range(30)]
    for _copy in range(120):
        text = texts[random.integers(len(texts))]
        at, cut = random.integers(1, len(text) + 1), random.integers(len(text) // 6 + 1)
        texts.append(text[:at] + "".join(random.choice(list(alphabet), random.integers(3))) + text[at + cut :])
    found, jaccard = search(texts), brute_force(texts)
    near, components = jaccard >= 0.8, connected_components(jaccard >= 0.8)[1]
    assert np.array_equal(found.group[:, None] == found.group, components[:, None] == components)
    test = random.random(len(texts)) < 0.4
    for of, among in ((test, ~test), (test, test)):
        partners = found.partners(of, among)
        rows = np.flatnonzero(partners != NONE)
        assert rows.tolist() == np.flatnonzero(of & near[:, among].any(axis=1)).tolist() != []
        assert among[partners[rows]].all()
        assert found.jaccard(rows, partners[rows]) == pytest.approx(jaccard[rows, partners[rows]])
    assert found.complete


def test_texts_without_letters_are_alike_only_if_equal_and_blank_ones_never():
    assert search(["", "", "?!", "?!", "…", "Hi", "hi!", " "]).group.tolist() == [0, 1, 2, 2, 4, 5, 5, 7]
    assert search([]).group.tolist() == []


def test_texts_from_one_template_equal_brute_force():
    random = np.random.default_rng(0)
    pattern = "Dear customer, order {} of {} items left our warehouse on day {}, thanks"
    texts = [pattern.format(*numbers) for numbers in random.integers(0, (999, 9, 30), (500, 3))]
    found, components = search(texts), connected_components(brute_force(texts) >= 0.8)[1]
    assert np.array_equal(found.group[:, None] == found.group, components[:, None] == components)
    assert 1 < len(set(components)) < len(set(texts))


def test_a_search_that_would_take_quadratic_time_is_given_up(monkeypatch):
    monkeypatch.setattr(near_duplicates, "LEAST_EFFORT", 0)
    monkeypatch.setattr(near_duplicates, "EFFORT", 1)
    assert not search([f"document number {number} about sport" for number in range(2000)]).complete
