import threading

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QLabel

from evenpoint.joining import loading
from evenpoint.joining.loading import load
from evenpoint_gui.importing import dialog as dialog_module
from evenpoint_gui.importing import file_pane
from evenpoint_gui.importing.dialog import ImportDialog
from evenpoint_gui.session.state import State
from loaded import GOLD, gold, inputs_of, predicted, refusal, scores, write

ANSWERS = "id,prediction\nd1,sport\nd2,sport\nd3,sport\nd4,finance\n"


class User:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder, self.state = qtbot, folder, State()

    def opens(self, *files, refused=None, **options):
        self.dialog = ImportDialog(inputs_of(self.folder, *files, **options), refused, self.state, None)
        self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)  # it is looked at afterwards
        self.qtbot.addWidget(self.dialog)
        self.dialog.show()
        self.waits()
        return self.dialog

    def waits(self):
        self.qtbot.waitUntil(lambda: not self.state.worker.busy)
        assert "--" not in self.reads().replace(str(self.folder), "")

    def reads(self):
        return "\n".join(label.text() for label in self.dialog.findChildren(QLabel) if label.isVisible())

    def clicks(self, button):
        assert button.isVisible()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.waits()

    def answers(self, title):
        self.clicks(next(button for button in self.dialog.replies if button.text() == title))

    def picks(self, choice, title):
        assert choice.isVisible() and choice.findText(title) >= 0
        self.qtbot.keyClick(choice, Qt.Key.Key_Space)
        choice.view().setCurrentIndex(choice.model().index(choice.findText(title), 0))
        self.qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
        self.waits()

    def gives(self, column, title):
        self.picks(self.dialog.file.preview.choices[column], title)

    def accepts(self):
        self.clicks(self.dialog.ok)
        assert self.dialog.result() == QDialog.DialogCode.Accepted
        return load(self.dialog.inputs)


@pytest.fixture
def user(qtbot, tmp_path):
    user = User(qtbot, tmp_path)
    yield user
    user.state.worker.stop()


def test_a_column_of_a_lone_corpus_can_be_made_a_score(user):
    user.opens(corpus="outcome,marker\nGood,0.1\nPoor,0.9\nGood,0.3\nPoor,0.7\n")
    user.gives("marker", "Score")
    user.answers("Poor")
    assert [model.scores is not None for model in user.accepts().models] == [True]


def test_it_shows_how_clear_files_were_understood_without_reading_on_the_gui_thread(user, monkeypatch):
    threads, read_table = set(), loading.read_table
    monkeypatch.setattr(
        loading, "read_table", lambda *given: threads.add(threading.current_thread()) or read_table(*given)
    )
    dialog = user.opens(ANSWERS, corpus=GOLD)
    preview = dialog.file.preview
    assert [choice.currentText() for choice in preview.choices.values()] == ["Id", "Text", "Gold label"]
    assert preview.item(1, 1).text().strip() == "late goal"
    assert "joined on id · 4 of 4" in user.reads()
    assert threads and threading.main_thread() not in threads
    assert user.accepts().models[0].name == "p"


def test_the_question_about_the_gold_column_opens_from_a_refusal(user):
    corpus = "text,desk,paper\n" + "".join(f"news of day {at},{'abc'[at % 3]},{'xy'[at % 2]}\n" for at in range(40))
    dialog = user.opens(corpus=corpus, refused=refusal(user.folder, corpus=corpus))
    assert [answer.text() for answer in dialog.replies] == ["desk", "paper", "All of them hold labels"]
    user.answers("desk")
    assert list(user.accepts().corpus.classes) == ["a", "b", "c"]


def test_missing_predictions_are_a_plain_choice(user):
    dialog = user.opens(ANSWERS.removesuffix("d4,finance\n"), corpus=GOLD)
    assert "joined on id · 3 of 4" in user.reads() and not dialog.ok.isEnabled()
    user.answers("Leave out")
    assert dialog.joining.missing.currentText() == "Leave out"
    assert "3 documents" in user.reads() and user.accepts().missing == "skip"


def test_roles_and_the_positive_class(user):
    user.opens("verdict,first,second\ncat,0.9,0.1\ndog,0.2,0.3\n")
    user.gives("verdict", "Gold label")
    user.gives("first", "Score")
    user.answers("cat")
    user.gives("second", "Score")
    result = user.accepts()
    assert ([model.name for model in result.models], predicted(result)) == (["first", "second"], ["cat", "dog"])


def test_an_arrow_key_takes_no_role_from_another_column(user):
    dialog = user.opens(corpus=GOLD)
    before, choice = dialog.inputs, dialog.file.preview.choices["text"]
    user.qtbot.keyClick(choice, Qt.Key.Key_Down)
    assert choice.view().isVisible() and dialog.inputs == before
    choice.hidePopup()


def test_a_role_can_be_taken_away(user):
    user.opens(ANSWERS.replace("\nd", "\nx"), corpus=GOLD)
    assert "“x1” is not in the corpus" in user.reads()
    user.gives("id", "Not used")
    assert "joined by row · 4 of 4" in user.reads()


def test_naming_the_columns_of_a_matrix(user):
    user.opens(("m.txt", "0.9 0.1\n0.2 0.8\n0.7 0.3\n0.4 0.6\n"), corpus=GOLD)
    user.gives("#2", "finance")
    assert not user.dialog.ok.isEnabled()
    user.clicks(user.dialog.file.in_order)
    user.gives("#1", "sport")
    assert scores(user.accepts())["finance"] == [0.1, 0.8, 0.3, 0.6]


def test_class_names_typed_or_from_a_file(user, tmp_path, monkeypatch):
    dialog = user.opens("label,prediction\na,0\nb,1\n")
    dialog.activateWindow()
    dialog.file.classes.setFocus()
    user.qtbot.waitUntil(dialog.file.classes.hasFocus)
    user.qtbot.keyClicks(dialog.file.classes, "b, a\r")
    user.waits()
    assert dialog.isVisible() and predicted(load(dialog.inputs)) == ["b", "a"]
    config = write(tmp_path, "config.json", '{"id2label": {"1": "b", "0": "a"}, "label2id": {"a": 0, "b": 1}}')
    monkeypatch.setattr(file_pane, "ask_for_files", lambda parent, title: [config])
    user.clicks(dialog.file.from_file)
    assert predicted(user.accepts()) == ["a", "b"]


def test_stray_labels_are_mapped_commonest_first(user):
    dialog = user.opens("label,prediction\na,a\na,ay\nb,bee\nb,bee\n")
    assert list(dialog.joining.strays) == ["bee", "ay"]
    user.picks(dialog.joining.strays["bee"], "b")
    user.picks(dialog.joining.strays["ay"], "No prediction")
    assert predicted(user.accepts()) == ["a", "", "b", "b"]


def test_labels_that_are_one_off_all_stay_to_be_mapped(user):
    dialog = user.opens("label,prediction\n1,0\n2,1\n")
    user.picks(dialog.joining.strays["0"], "1")
    user.picks(dialog.joining.strays["1"], "2")
    assert predicted(user.accepts()) == ["1", "2"]


def test_encoding_header_and_separator(user):
    dialog = user.opens(corpus="編號甲,類別乙\n1,體育/財經\n2,財經\n".encode("big5"))
    user.picks(dialog.file.encoding, "Big5")
    user.gives("類別乙", "Gold label")
    user.picks(dialog.file.separator, "/")
    assert gold(load(dialog.inputs)) == ["財經|體育", "財經"]
    user.picks(dialog.file.header, "A document")
    assert list(dialog.file.preview.choices) == ["#1", "#2"]


def test_an_uncertain_encoding_is_previewed_and_chosen_with_one_click(user):
    dialog = user.opens(
        corpus=("label,text\n" + "спорт,матч закончился вничью\nфинансы,акции выросли\n" * 9).encode("cp1251")
    )
    assert "Windows-1251: спорт,матч" in user.reads()
    assert [button.text() for button in dialog.replies[:2]] == ["UTF-8", "GB18030"]
    user.answers("Windows-1251")
    assert user.accepts().classes == ("спорт", "финансы")


def test_the_rule_for_answers_and_mapping_one_that_was_not_read(user):
    unsure, both = "I am sorry, but I cannot tell.", "It is about sport or else finance."
    dialog = user.opens(f'label,response\nsport,It is about sport.\nfinance,"{unsure}"\nsport,{both}\n')
    assert list(dialog.joining.strays) == [unsure, both] and unsure in user.reads()
    user.picks(dialog.joining.answers, "The first counts")
    user.picks(dialog.joining.strays[unsure], "finance")
    assert predicted(user.accepts()) == ["sport", "finance", "sport"]


def test_labels_can_be_taken_as_written(user):
    dialog = user.opens(corpus="text,label\na,Sport\nb,sport\n")
    box = dialog.joining.exact
    user.qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(6, box.height() // 2))
    user.waits()
    assert sorted(user.accepts().classes) == ["Sport", "sport"]


def test_the_separator_can_be_typed(user):
    dialog = user.opens(corpus=("c.txt", "a%late goal\nb%rates fall\n"))
    dialog.activateWindow()
    dialog.file.cell_separator.setFocus()
    user.qtbot.waitUntil(dialog.file.cell_separator.hasFocus)
    user.qtbot.keyClicks(dialog.file.cell_separator, "%\r")
    user.waits()
    assert dialog.isVisible() and gold(user.accepts()) == ["a", "b"]


def test_sheets(user, tmp_path):
    book = openpyxl.Workbook()
    for name in ("old", "new"):
        sheet = book.create_sheet(name)
        sheet.append(["id", "label"])
        sheet.append([1, name])
    book.save(tmp_path / "book.xlsx")
    dialog = user.opens(corpus=tmp_path / "book.xlsx")
    user.answers("old")
    user.picks(dialog.file.sheet, "new")
    assert gold(user.accepts()) == ["new"]


def test_splits_and_runs(user):
    runs = "id,run,prediction\n1,x,a\n1,z,b\n1,w,b\n"
    user.opens(runs, corpus="id,label,split\n1,a,dev\n1,b,test\n")
    user.answers("test")
    assert user.accepts().rows.tolist() == [1, 1, 1]


def test_files_change_places_and_come_and_go(user, tmp_path, monkeypatch):
    dialog = user.opens(ANSWERS)
    monkeypatch.setattr(dialog_module, "ask_for_files", lambda parent, title: [write(tmp_path, "news.csv", GOLD)])
    user.clicks(dialog.add)
    assert dialog.inputs.corpus.path.name == "news.csv" and dialog.ok.isEnabled()
    dialog.files.setCurrentRow(1)
    user.clicks(dialog.file.kind.buttons[0])
    assert dialog.inputs.corpus.path.name == "p.csv"
    user.clicks(dialog.remove)
    assert [file.path.name for file in dialog.inputs.files] == ["news.csv"]
