import csv
import os
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenpoint.base.errors import Refusal
from evenpoint.base.files import replacing
from evenpoint.report.blocks import Column, Line, Report, Section, Table
from evenpoint.report.geometry import SHADES, overlapping_circles, raster, thinned
from evenpoint.report.writers.csv import tab_separated, write_csv
from evenpoint.report.writers.csv_folder import write_csv_folder
from evenpoint.report.writers.registry import write_report
from evenpoint.report.writers.text import as_latex, as_markdown, as_word_table
from evenpoint.report.writers.xlsx import write_xlsx

NAMES = ["=1+1", "+a", "-b", "@c", "\td", "-1", "+2.5e3", "体育", 'a,"b"\nc', "{=x}", "https://example.org"]


def table(names=NAMES):
    values = np.r_[np.nan, np.full(len(names) - 1, 1 / 3)]
    columns = [Column("=Class", names, "text"), Column("F1", values, intervals=np.c_[values / 2, values * 2])]
    return Table("classes", "Classes: a/b [c]", columns)


def report(*tables):
    return Report("Title", "", Section("summary", "Summary", []), [Section("metrics", "Metrics", tables)])


def test_csv_keeps_text_as_text_and_numbers_exact(tmp_path):
    write_csv(table(), path := tmp_path / "t.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=Class", "F1", "F1, 95% low", "F1, 95% high"]
    assert [row[0] for row in rows] == ["'" + name for name in NAMES[:5]] + NAMES[5:]
    assert rows[0][1:] == ["", "", ""]
    assert float(rows[1][1]) == 1 / 3


def test_a_long_table_has_one_header_and_every_row(tmp_path):
    write_csv(table([str(row) for row in range(12_000)]), path := tmp_path / "t.csv")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    assert [line.partition(",")[0] for line in lines[1:]] == [str(row) for row in range(12_000)]


def test_workbook_cells_are_strings_never_formulas(tmp_path):
    main = Section("dataset", "Dataset", [table()])
    write_xlsx(Report("Ti\x07tle", "\x00", main, report(table(), table()).sections), path := tmp_path / "r.xlsx")
    workbook = openpyxl.load_workbook(path)
    assert workbook.sheetnames == ["Contents", "Classes a b c", "Metrics, details"]
    assert workbook["Contents"]["A5"].hyperlink.location == "'Metrics, details'!A15"
    assert [cell.value for cell in workbook["Metrics, details"]["A"][14:17]] == ["Classes: a/b [c]", "=Class", "=1+1"]
    cells = [row[0] for row in workbook.worksheets[1].iter_rows()]
    assert [cell.value for cell in cells] == ["=Class", *NAMES]
    assert {cell.data_type for cell in cells} == {"s"}
    assert workbook.worksheets[1]["B2"].value is None
    assert workbook.worksheets[1]["B3"].value == pytest.approx(1 / 3, abs=1e-15)


def test_clipboard_forms_escape_what_their_readers_would_run():
    tricky = table(["a|b <i>", r"50% \x_y & {z}", "[1]"])
    assert tab_separated(tricky).splitlines()[0].startswith("'=Class\tF1")
    assert as_markdown(tricky).splitlines()[2] == r"| a\|b \<i\> | – |"
    latex = as_latex(tricky).splitlines()
    assert latex[5] == r"50\% \textbackslash{}x\_y \& \{z\} & 0.333 {[}0.167, 0.667{]} \\"
    assert latex[6].startswith("{[}1{]}")


def test_a_table_is_copied_as_markup_in_which_text_stays_text():
    markup = ElementTree.fromstring(as_word_table(table(["<b>\x07", "=A1"])).partition(">")[2])
    assert [[cell.text for cell in row] for row in markup] == [
        ["'=Class", "F1"],
        ["<b> ", "–"],
        ["'=A1", "0.333 [0.167, 0.667]"],
    ]


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_a_second_export_replaces_the_first_and_nothing_else(tmp_path):
    tables = [replace(table(), subject=name) for name in ("svm", "SVM", "../bert")]
    write_csv_folder(replace(report(*tables), summary=Section("suspects", "Suspects", [table()])), tmp_path)
    first = ["classes-a-b-c-bert.csv", "classes-a-b-c-svm-2.csv", "classes-a-b-c-svm.csv"]
    assert files_in(tmp_path / "metrics") == first
    (tmp_path / "mine.csv").write_bytes((tmp_path / "classes.csv").read_bytes())
    (edited := tmp_path / "metrics" / first[0]).write_text("edited")
    write_csv_folder(Report("", "", Section("agreement", "", [replace(table(), key="pairs")])), tmp_path)
    assert files_in(tmp_path) == ["index.csv", "metrics", f"metrics/{first[0]}", "mine.csv", "pairs.csv"]
    with pytest.raises(Refusal, match=r"bert\.csv is not from an earlier export"):
        write_csv_folder(report(*tables), tmp_path)
    assert edited.read_text() == "edited"
    assert (tmp_path / "pairs.csv").exists()


def test_an_unknown_ending_makes_no_folder(tmp_path):
    for name in ("t.odt", "t.PPTX", "t.7z", "t.csv"):
        with pytest.raises(Refusal, match=r"no format.*\.xlsx"):
            write_report(report(table()), tmp_path / name, [])
    assert not files_in(tmp_path)
    (tmp_path / "bert.base").mkdir()
    for name in ("run-0.5", "bert.base"):
        write_report(report(table()), tmp_path / name, [])
        assert (tmp_path / name / "index.csv").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_the_links_to_it(tmp_path, mode):
    (path := tmp_path / "t.csv").touch()
    path.chmod(mode)
    (link := tmp_path / "link.csv").symlink_to(path)
    write_csv(table(), link)
    assert (path.stat().st_mode & 0o777, link.is_symlink()) == (mode, True)
    assert path.stat().st_size


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    (path := tmp_path / "r.csv").write_bytes(b"old")
    with pytest.raises(Refusal, match=r"r\.csv.*No space"), replacing(path) as draft:
        draft.write_bytes(b"half")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("r.csv", b"old")]


def test_a_cause_reads_the_same_in_any_systems_language(tmp_path):
    with pytest.raises(Refusal, match=r"written: Permission denied\. If"), replacing(tmp_path / "r.csv"):
        raise OSError(13, "拒绝访问。")


def test_a_name_that_the_system_rejects_is_refused(tmp_path):
    with pytest.raises(Refusal, match="could not be written"):
        write_csv_folder(report(table()), tmp_path / ("long" * 100), [tmp_path / "corpus.csv"])


def test_no_export_replaces_a_source_or_joins_a_folder_corpus(tmp_path):
    (source := tmp_path / "index.csv").write_bytes(b"mine")
    with pytest.raises(Refusal, match="input files"):
        write_csv_folder(report(table()), tmp_path, [source])
    with pytest.raises(Refusal, match="part of the corpus"):
        write_csv_folder(report(table()), tmp_path / "out", [tmp_path])
    assert list(map(Path.read_bytes, tmp_path.iterdir())) == [b"mine"]


@given(st.integers(0, 2**32), st.sampled_from([(0, 1), (0.4, 0.6), (0.5, 0.503)]))
def test_a_thinned_line_spans_the_same_heights_in_every_pixel_column(seed, view):
    random = np.random.default_rng(seed)
    line, pixels = Line("", np.sort(random.random(60_000).round(5)), random.normal(size=60_000).cumsum()), 50
    x, y = thinned(line, *view, pixels)
    assert len(x) <= 4 * (pixels + 3)
    edges = np.linspace(*view, pixels + 1)
    for left, right in np.c_[edges[:-1], edges[1:]]:
        exact, drawn = line.y[(line.x >= left) & (line.x < right)], y[(x >= left) & (x < right)]
        assert bool(len(exact)) == bool(len(drawn))
        if len(exact):
            assert (drawn[0], drawn.min(), drawn.max(), drawn[-1]) == (exact[0], exact.min(), exact.max(), exact[-1])


def test_a_shrunk_matrix_shows_the_darkest_cell_of_each_pixel():
    shade = np.array([SHADES + 3, 90, SHADES + 100, 5], dtype=np.uint8)
    image = raster(np.array([0, 1, 0, 1]), np.array([1, 1, 2, 3]), shade, (4, 4), (2, 2))
    assert image.tolist() == [[90, SHADES + 100], [0, 0]]


def test_the_circles_overlap_in_proportion():
    first, second, distance = overlapping_circles(60, 40, 10)
    x, y = np.meshgrid(*[np.linspace(-1, 1, 1001)] * 2)
    in_first, in_second = np.hypot(x, y) <= first, np.hypot(x - distance, y) <= second
    assert (in_first & in_second).sum() / in_first.sum() == pytest.approx(0.4, abs=0.005)
    assert second**2 == pytest.approx(0.5)
