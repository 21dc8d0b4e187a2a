import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from PySide6.QtGui import QFont, QRawFont

import evenpoint
from evenpoint.base.errors import Refusal
from evenpoint.report.compose import Draft, Focus
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.desktop.qt import missing_font_notice
from evenpoint_gui.pdf.document import PdfReport
from evenpoint_gui.widgets import theme


def report_on(names, keys=("dataset", "metrics", "confusion", "curves")):
    random = np.random.default_rng(0)
    gold = np.arange(len(names) * 4) % len(names)
    scores = random.normal(size=(len(gold), len(names))) + 2 * np.eye(len(names))[gold]
    frame = pd.DataFrame(scores, columns=[f"score_{name}" for name in names]).assign(label=np.array(names)[gold])
    return Draft.of(evenpoint.evaluate(frame).analysis, Focus(), keys=keys).report("A <b>title</b>", "An author")


def pages_of(path):
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def pixels_of(path):
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return np.array([page.render(scale=0.6).to_numpy().copy() for page in pdf])


def test_the_report_runs_from_summary_to_inputs_with_true_page_numbers(qapp, tmp_path):
    report = report_on(["<i>one", "two", "three"])
    PdfReport(report).save(path := tmp_path / "r.pdf")
    pages = pages_of(path)
    for words in ("A <b>title</b>", "An author", "Verdict", "Macro F1", "Findings", f"Page 1 of {len(pages)}"):
        assert words in pages[0]
    listed = pages[0].partition("Contents")[2].splitlines()[1 : 1 + len(report.sections)]
    contents = dict(line.rsplit(" ", 1) for line in listed)
    assert list(contents) == [section.heading for section in report.sections]
    for title, number in contents.items():
        assert title in pages[int(number) - 1].splitlines()
    assert "<i>one" in "".join(pages)
    assert evenpoint.__version__ in pages[-1]


@pytest.mark.parametrize("classes", [8, 14, 20])
def test_no_page_is_left_half_empty_before_a_matrix(qapp, classes):
    document = PdfReport(report_on([f"class number {number}" for number in range(classes)], None))
    filled = [page[-1][0] + page[-1][1].height for page in document.pages[:-1]]
    assert min(filled) > 0.55 * document.size.height()


def test_english_takes_no_quotation_marks_from_a_chinese_font(qapp, monkeypatch):
    monkeypatch.setattr(theme, "_LATIN", ("Not installed", theme.BUNDLED_CHINESE))
    has = QRawFont.fromFont(QFont(theme._latin_family.__wrapped__())).supportsCharacter
    assert (has(ord("“")), has(ord("…")), has(ord("中"))) == (True, True, False)


def test_charts_are_vectors_and_chinese_is_selectable(qapp, tmp_path):
    if missing_font_notice():
        pytest.skip("no font has Chinese characters")
    PdfReport(replace(report_on(["体育", "财经", "教育"]), paper="letter")).save(path := tmp_path / "r.pdf")
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        assert pdf[0].get_size() == (612, 792)
        assert not [each for page in pdf for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
    assert all(name in "".join(pages_of(path)) for name in ("体育", "财经", "教育"))


def test_a_long_table_continues_under_its_header_and_stays_within_the_margins(qapp, tmp_path):
    names = [f"class-{number:03}" for number in range(90)]
    PdfReport(report_on(names, ["metrics"])).save(path := tmp_path / "r.pdf")
    # Without spaces: with some fonts, PDFium takes a page full of rows for vertical writing.
    with_rows = [text for page in pages_of(path) if "ClassGoldPrecision" in (text := "".join(page.split()))]
    assert len(with_rows) >= 3
    assert all(f"{name}4" in "".join(with_rows) for name in names)
    pixels = pixels_of(path)
    assert (pixels[:, :, :18] == 255).all()
    assert (pixels[:, :, -18:] == 255).all()


def test_the_default_report_has_at_most_ten_pages_with_the_models_side_by_side(qapp, tmp_path):
    random, rows = np.random.default_rng(0), np.arange(600)
    frame = pd.DataFrame({"text": [f"Words of text {row}" for row in rows], "label": rows % 60, "site": rows % 7})
    for name, right in {"best": 0.9, "fair": 0.6, "poor": 0.5, "worst": 0.2}.items():
        frame[f"pred_{name}"] = np.where(random.random(600) < right, frame["label"], (frame["label"] + 1) % 60)
    results = evenpoint.evaluate(frame, by="site")
    results.save(path := tmp_path / "r.pdf", conclusion="Ship it.")
    pages = pages_of(path)
    assert len(pages) <= 10
    assert "Ship it." in pages[0]
    for words in ("Class Documents best fair poor worst", "Words of text", "More on request", "Input files"):
        assert words in " ".join(" ".join(pages).split())
    results.save(folder := tmp_path / "tables")
    assert len(list(folder.glob("*.csv"))) <= 20
    documents = pd.read_csv(folder / "documents.csv")
    assert documents[["Gold", "Predicted: poor"]].equals(
        frame[["label", "pred_poor"]].set_axis(["Gold", "Predicted: poor"], axis=1)
    )
    listed = pd.read_csv(folder / "index.csv")
    assert {folder / name for name in [*listed["File"], "index.csv"]} == set(folder.rglob("*.csv"))
    assert "600 labelled documents" in listed["Note"][0]


def test_a_chart_leaves_no_widget_behind(qapp, tmp_path):
    before = qapp.topLevelWidgets()
    PdfReport(report_on(["a", "b", "c"])).save(tmp_path / "r.pdf")
    assert not [each for each in qapp.topLevelWidgets() if isinstance(each, ChartView) and each not in before]


def test_a_command_collects_no_garbage_while_it_draws(tmp_path):
    """In the middle of a call into Qt, that would crash it now and then."""
    program = """
import gc, sys
from PySide6.QtWidgets import QApplication
from evenpoint_gui.launch import main
with_qt = []
gc.callbacks.append(lambda phase, info: with_qt.append(QApplication.instance() is not None))
main(["report", "--sample", "--sections", "curves", "--out", sys.argv[1]])
print(sorted(set(with_qt)))
"""
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "r.pdf"], encoding="utf-8")
    assert printed.splitlines()[-1] == "[False]"


def test_an_unwritable_place_is_refused(qapp, tmp_path):
    with pytest.raises(Refusal, match="could not be written"):
        PdfReport(report_on(["a", "b"], [])).save(tmp_path / "absent" / "r.pdf")


def test_the_pdf_ignores_the_screens_theme(qapp, tmp_path):
    report = report_on(["a", "b", "c"])
    for name, colours in (("dark", theme.DARK), ("light", theme.LIGHT)):
        theme.apply(qapp, colours)
        PdfReport(report).save(tmp_path / f"{name}.pdf")
    np.testing.assert_array_equal(pixels_of(tmp_path / "dark.pdf"), pixels_of(tmp_path / "light.pdf"))


def test_the_pdf_ignores_the_screens_scale(tmp_path):
    for name, scale in (("plain", {}), ("scaled", {"QT_FONT_DPI": "192", "QT_SCALE_FACTOR": "1.25"})):
        words = ["report", "--sample", "--sections", "confusion,curves", "--out", tmp_path / f"{name}.pdf"]
        subprocess.run(
            [sys.executable, "-m", "evenpoint_gui", *words], env=os.environ | scale, check=True, capture_output=True
        )
    np.testing.assert_array_equal(pixels_of(tmp_path / "plain.pdf"), pixels_of(tmp_path / "scaled.pdf"))
