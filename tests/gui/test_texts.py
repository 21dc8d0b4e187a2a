import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from evenpoint.analysis import checkup
from evenpoint_gui.tabs.confusion import ConfusionTab
from evenpoint_gui.tabs.dataset import DatasetTab
from evenpoint_gui.tabs.groups import GroupsTab
from topical import topical_texts

NAMES = np.array(["money", "school", "sport"])


@pytest.fixture
def open_table(window, settle, tmp_path):
    def open_it(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False)
        window.open_paths([tmp_path / "data.csv"])
        settle()

    return open_it


@pytest.fixture
def views(window, settle):
    def of(key, tab):
        window.show_tab(key)
        settle()
        return window.findChild(tab).page.views

    return of


def lines(table):
    return dict(zip(table.block.columns[0].values, table.block.columns[1].values, strict=True))


def test_a_corpus_alone_gets_its_check_up_and_a_line_leads_to_its_documents(open_table, views, window, qtbot):
    texts, truth = topical_texts(300, words=16)
    texts[-1], truth[-1], labels = f"{texts[20]} ok", truth[20], NAMES[truth].tolist()
    labels[:10], labels[-1], labels[30] = NAMES[(truth[:10] + 1) % 3], labels[20], "sprot"
    open_table(text=texts, label=labels)
    page = views("dataset", DatasetTab)
    found = lines(table := page["audit"].table)
    assert (found["Near-duplicates"], found["Mistyped classes"]) == (2, 1)
    assert page["near-duplicates"].table.block.columns[1].values[0].endswith(" [ok]")
    assert len(page["class-words"].table.block) == 3
    cell = table.visualRect(table.model().index(list(found).index("Likely wrong labels"), 0))
    with qtbot.waitSignal(table.picked) as picked:
        qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
    assert (picked.args[0].find()[:10] < 10).sum() >= 9


def test_a_large_corpus_gives_the_words_behind_its_errors_once_asked(open_table, views, window, qtbot, monkeypatch):
    monkeypatch.setattr(checkup, "UNASKED_DOCUMENTS", 100)
    texts, truth = topical_texts(300)
    texts[:40] = [f"{text[:-5]} waco" for text in texts[:40]]
    open_table(text=texts, label=NAMES[truth], prediction=NAMES[(truth + (np.arange(300) < 40)) % 3])
    assert views("confusion", ConfusionTab)["pairs"].table.block.columns[-1].title == "Count"
    assert "not searched" in views("dataset", DatasetTab)["audit"].text()
    box = window.findChild(DatasetTab).explain
    qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=box.rect().center())
    page = views("confusion", ConfusionTab)
    assert page["pairs"].table.block.columns[-1].values[0].startswith("waco")
    assert "Telling words: waco" in page["matrix"].chart.block.describe(0, 1)
    assert lines(views("groups", GroupsTab)["weak-slices"].table) == {"Text contains “waco”": 40}


def test_confused_classes_are_put_side_by_side(open_table, views, window, qtbot):
    open_table(label=list("abcdabcd"), prediction=list("abcdcdab"))
    views("confusion", ConfusionTab)
    qtbot.mouseClick(window.findChild(ConfusionTab).group, Qt.MouseButton.LeftButton)
    names = "".join(views("confusion", ConfusionTab)["matrix"].chart.block.names)
    assert {frozenset(names[:2]), frozenset(names[2:])} == {frozenset("ac"), frozenset("bd")}
