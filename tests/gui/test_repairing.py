import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QDialog

from evenpoint.analysis import selections
from evenpoint.data.finding import Selection

Key, Modifier = Qt.Key, Qt.KeyboardModifier
CORPUS = """id,text,label,batch,remark
d0,late goal,体育,10,
d1,late goal,体育,9,seen twice
d2,rates fall,经济,9,
d3,the 😀 cup FINAL,体育,2,
d4,bonds rise,,,
d5,a new song,,10,
"""


@pytest.fixture
def wait(settle):
    return lambda: [settle() for _round in range(2)]


@pytest.fixture
def opened(window, wait, tmp_path, answer_questions):
    answer_questions(lambda *_args, **_options: "keep")  # on closing

    def open_files(*contents):
        paths = [tmp_path / f"{name}.csv" for name in ("corpus", "svm")[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding="utf-8")
        window.open_paths(paths)
        wait()
        window.workspace.documents.set_open(True)
        wait()
        return window.workspace.documents

    yield open_files
    window.state.close()


@pytest.fixture
def user(qtbot, wait):
    class User:
        def click(self, widget):
            qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
            wait()

        def click_cell(self, view, row, column, modifier=Modifier.NoModifier):
            centre = view.visualRect(view.model().index(row, column)).center()
            qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, centre)
            wait()

        def press(self, widget, *keys):
            for key in keys:
                (qtbot.keyClicks if isinstance(key, str) else qtbot.keyClick)(widget, key)
                wait()

    return User()


def labels(window):
    corrections = window.state.snapshot.corrections()
    return ["|".join(corrections.labels(row)) if kept else None for row, kept in enumerate(corrections.corpus.kept)]


def cells(pane, field):
    return [pane.rows.index(row, pane.rows.fields.index(field)).data() for row in range(pane.rows.rowCount())]


def dialog_of(window):
    return next(dialog for dialog in window.findChildren(QDialog) if dialog.isVisible())


def marked(editor):
    formats = editor.document().begin().textFormats()
    text = editor.toPlainText().encode("utf-16-le")
    spans = [each for each in formats if each.format.background().style() != Qt.BrushStyle.NoBrush]
    return [text[2 * each.start : 2 * (each.start + each.length)].decode("utf-16-le") for each in spans]


def test_selected_documents_are_relabelled_by_pinyin_dropped_and_brought_back(window, opened, user, qtbot, wait):
    pane = opened(CORPUS)
    assert cells(pane, "id") == [f"d{n}" for n in range(6)]
    user.click_cell(pane.table, 3, 2)
    user.click_cell(pane.table, 4, 2, Modifier.ShiftModifier)
    user.click(pane.relabel)
    user.press(dialog_of(window).picker, "jj", Key.Key_Return)
    assert labels(window) == ["体育", "体育", "经济", "经济", "经济", ""]
    assert pane.count.text() == "2 of 6 selected"
    user.click(pane.drop)
    assert (labels(window)[3:], pane.rows.rowCount()) == ([None, None, ""], 4)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for _step in range(2):
        qtbot.keyClick(pane.table, Key.Key_Z, Modifier.ControlModifier)
        wait()
    assert labels(window) == ["体育", "体育", "经济", "体育", "", ""]


def test_a_dropped_document_is_restored_from_the_list_of_changes(window, opened, user, wait):
    pane = opened(CORPUS)
    user.press(pane.table, Key.Key_Down)
    user.click(pane.drop)
    window.show_tab("review")
    user.click(window.review.view.buttons[1])
    user.click_cell(window.review.page.views["changes"].table, 0, 0)
    assert (pane.isVisible(), cells(pane, "gold"), pane.drop.isVisible()) == (True, ["(dropped)"], False)
    user.click(pane.restore)
    assert (labels(window)[1], cells(pane, "gold")) == ("体育", ["体育"])


def test_similar_documents_and_telling_words_show_but_not_in_the_random_sample(window, opened, user, wait):
    texts = [(f"{('late goal', 'rates fall')[n % 2]} {n * 7919:x}", ("sport", "money")[n % 2]) for n in range(40)]
    opened("text,label\n😀 a late goal,money\n" + "".join(f"{text},{name}\n" for text, name in texts))
    window.show_tab("review")
    wait()
    card = window.review.card
    assert (card.row, {name for name, _text in card.similar.lines}) == (0, {"sport"})
    assert " ".join(marked(card.text)) == "late goal"
    window.state.wants_queue.emit("corpus", "random")
    wait()
    assert (card.similar.isVisible(), marked(card.text)) == (False, [])


def test_a_bulk_relabel_switches_the_figures_to_corrected_labels(window, opened, user):
    pane = opened("id,label\n1,a\n2,a\n3,b\n", "id,prediction\n1,b\n2,b\n3,b\n")
    pane.table.selectAll()
    user.click(pane.relabel)
    user.press(dialog_of(window).picker, "b", Key.Key_Return)
    assert window.state.analysis.results[0].overall["accuracy"] == 1


def test_other_columns_are_shown_sorted_and_searched_and_matches_are_marked(opened, user, wait):
    pane = opened(CORPUS)
    pane.table.horizontalHeader().setSortIndicator(pane.rows.fields.index("column:batch"), Qt.SortOrder.AscendingOrder)
    wait()
    assert cells(pane, "column:batch") == ["2", "9", "9", "10", "10", ""]
    for query, found, marks in (("TWICE", "d1", []), ("final", "d3", ["FINAL"])):
        pane.search.setText(query)
        pane.refresh()
        wait()
        assert (cells(pane, "id"), marked(pane.reader)) == ([found], marks)


def test_a_remedy_is_previewed_and_applied_with_one_click(window, opened, user, wait):
    pane = opened(CORPUS)
    window.state.select(Selection("Duplicates", selections.of_corpus("", [0, 1]).find, remedy="duplicates"))
    wait()
    assert (cells(pane, "after"), window.state.snapshot.steps) == (["", "to be dropped"], [])
    user.click(pane.apply)
    assert labels(window)[:2] == ["体育", None]


def test_classes_are_merged_defined_and_added_as_one_step_that_is_saved(window, opened, user, wait, tmp_path):
    opened(CORPUS)
    window.controls.classes.trigger()
    wait()
    dialog = dialog_of(window)
    for row, column, typed in ((0, 2, "sport"), (0, 3, "games and races"), (1, 2, "sport"), (2, 0, "music")):
        user.click_cell(dialog.table, row, column)
        user.press(dialog.table.indexWidget(dialog.rows.index(row, column)), typed)
    assert "Merge “经济” into “sport”" in dialog.summary.text()
    user.click(dialog.ok)
    window.state.save(tmp_path / "work.evenpoint")
    window.state.close()
    window.open_paths([tmp_path / "work.evenpoint"])
    wait()
    window.show_tab("review")
    wait()
    card = window.review.card
    assert (len(window.state.snapshot.steps), card.picker.listed) == (1, ["sport", "music"])
    assert card.definitions.lines == [("sport", "games and races")]


def test_splits_are_previewed_refused_and_made(window, opened, user, wait):
    opened("text,label\n" + "".join(f"{n * 7919:x},{'ab'[n % 2]}\n" for n in range(20)))
    window.controls.splits.trigger()
    wait()
    dialog = dialog_of(window)
    for box, ok in zip(dialog.shares[1:], (True, False), strict=True):
        box.setValue(0)
        wait()
        assert dialog.ok.isEnabled() == ok
    dialog.shares[2].setValue(20)
    wait()
    assert [list(column.values) for column in dialog.page.blocks[0].columns[1:]] == [[16, 8, 8], [4, 2, 2]]
    user.click(dialog.ok)
    assert window.state.analysis.dataset.corpus.in_split("test").sum() == 4


def test_unlabelled_documents_take_one_key_each(window, opened, user, wait):
    opened(CORPUS, "id,体育,经济\nd0,.9,.1\nd1,.9,.1\nd2,.2,.8\nd3,.8,.2\nd4,.3,.7\nd5,.6,.4\n")
    window.show_tab("review")
    wait()
    card = window.review.card
    assert (card.row, card.proposal.text(), card.picker.keys) == (4, "经济", {"1": "经济", "2": "体育"})
    user.press(card.picker, Key.Key_Space, "x1", Key.Key_Escape, "1")
    assert (card.row, card.heading.text()) == (5, "Document d5 · batch: 10")
    full_width = QInputMethodEvent()
    full_width.setCommitString("２")
    QApplication.sendEvent(card.picker, full_width)
    assert labels(window)[4:] == ["经济", "经济"]


def test_a_corpus_without_any_label_is_labelled_from_nothing(window, opened, user, wait):
    opened("id,text\n1,late goal\n2,cup final\n3,rates fall\n")
    window.show_tab("review")
    wait()
    user.press(window.review.card.picker, "sport", Key.Key_Down, Key.Key_Return, "1")
    assert labels(window) == ["sport", "sport", ""]


def test_the_built_in_model_suggests_once_it_has_learnt_and_leaves_what_is_typed(window, opened, user, wait):
    opened("text\n" + "".join(f"{('late goal', 'rates fall')[n % 2]} {n * 7919:x}\n" for n in range(20)))
    window.show_tab("review")
    wait()
    card = window.review.card
    for n in range(9):
        user.press(card.picker, ("sport", "money")[n % 2], *[Key.Key_Down] * (n < 2), Key.Key_Return)
    card.picker.picked.emit("money")
    card.note.setText("half a thought")
    wait()
    assert (card.row, card.proposal.text(), card.note.text()) == (10, "sport", "half a thought")
    assert window.workspace.documents.rows.rowCount() == 20


def test_a_list_becomes_a_queue(window, opened, user, wait):
    pane = opened(CORPUS)
    pane.search.setText("goal")
    pane.refresh()
    wait()
    user.click(pane.review)
    assert (list(window.review.card.queue.rows), window.review.queues.currentText()) == ([0, 1], "All documents · goal")
