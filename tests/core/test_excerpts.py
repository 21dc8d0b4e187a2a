from dataclasses import replace

import numpy as np
import pytest

from evenpoint.report.blocks import Bars, BarSeries, HeatMap
from evenpoint.report.excerpts import for_paper


def matrix_of(grid):
    names, (rows, columns) = [str(code) for code in range(len(grid))], np.nonzero(grid)
    return HeatMap("matrix", "", "", "", names, rows, columns, grid[rows, columns], note="Its own note.")


@pytest.mark.parametrize("seed", range(5))
def test_a_large_matrix_keeps_its_worst_cells_with_their_values(seed):
    random = np.random.default_rng(seed)
    grid = random.integers(-500, 500, (300, 300)) * (random.random((300, 300)) < 0.01) + 900 * np.eye(300, dtype=int)
    [part] = for_paper(matrix_of(grid))
    kept = [int(name) for name in part.names]
    shown = np.zeros((24, 24), dtype=int)
    shown[part.rows, part.columns] = part.values
    np.testing.assert_array_equal(shown, grid[np.ix_(kept, kept)])
    mistakes = np.abs(grid - np.diag(np.diag(grid)))
    worst = np.argwhere(mistakes > np.sort(mistakes, axis=None)[-12])
    assert set(worst.ravel()) <= set(kept)
    assert part.note.startswith("24 of 300")
    assert part.note.endswith("Its own note.")


def test_many_bars_keep_the_longest_over_all_series():
    first, second = np.arange(200), np.where(np.arange(200) == 3, 1000, 0)
    [part] = for_paper(Bars("bars", "", list(map(str, first)), [BarSeries("a", first), BarSeries("b", second)]))
    assert part.names == ["3", *map(str, range(199, 160, -1))]
    assert [series.values[0] for series in part.series] == [3, 1000]
    assert part.note == "The 40 largest of 200."


@pytest.mark.parametrize(
    ("classes", "count", "drawn"),
    [(20, 90_000, [20]), (35, 90, [35]), (35, 9000, [35, 24]), (90, 1, [90, 24]), (1000, 1, [24])],
)
def test_an_excerpt_comes_where_figures_do_not_fit_and_alone_where_names_do_not(classes, count, drawn):
    assert [len(each.names) for each in for_paper(matrix_of(count * np.eye(classes, dtype=int)))] == drawn


def test_annotators_are_not_picked_by_their_kappa():
    kappas = replace(matrix_of(np.random.default_rng(0).random((120, 120))), kind="rate")
    assert for_paper(kappas) == [kappas]
