"""The table for a paper, as a LaTeX or a Markdown file."""

from collections.abc import Iterable
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _, join_sentences
from evenpoint.report.blocks import Report, Table
from evenpoint.report.sections.paper_table import WORSE
from evenpoint.report.writers.text import as_latex, as_markdown, escape_latex, escape_markdown

# \@nodocument is \relax only once a document has begun, so the file compiles alone and can be \input as well.
_ALONE = r"\expandafter\ifx\csname @nodocument\endcsname\relax\def\evenpointend{}\else"
_BEYOND_LATIN = "\u0370"
_CJK = r"\begin{CJK}{UTF8}{gbsn}"


def write_latex(report: Report, path: Path, sources: Iterable[Path] = ()) -> None:
    table = _table_of(report, path)
    caption = escape_latex(join_sentences([_("{title}.").format(title=table.title), table.note]))
    tabular = as_latex(table).rstrip().replace(mark := escape_latex(WORSE), rf"\rlap{{{mark}}}")  # so that digits align
    lines = [r"\centering\small", tabular, rf"\caption{{{caption}}}"]
    packages = "booktabs"
    if max("".join(lines)) >= _BEYOND_LATIN:
        lines, packages = [_CJK, *lines, r"\end{CJK}"], "booktabs,CJKutf8"
    opening = [
        rf"% Compile this file alone, or \input it after \usepackage{{{packages}}}.",
        _ALONE,
        rf"\documentclass{{article}}\usepackage[margin=1.5cm]{{geometry}}\usepackage{{{packages}}}",
        r"\def\evenpointend{\end{document}}\begin{document}\fi",
    ]
    _write(path, sources, [*opening, "", r"\begin{table}[ht]", *lines, r"\end{table}", "", r"\evenpointend"])


def write_markdown(report: Report, path: Path, sources: Iterable[Path] = ()) -> None:
    table = _table_of(report, path)
    _write(path, sources, [f"**{escape_markdown(table.title)}**", "", as_markdown(table), escape_markdown(table.note)])


def _table_of(report: Report, path: Path) -> Table:
    if report.paper_table is None:
        raise Refusal(_("{file} would hold a table of models, and there are none.").format(file=path))
    return report.paper_table()


def _write(path: Path, sources: Iterable[Path], lines: list[str]) -> None:
    with replacing(path, sources) as temporary:
        temporary.write_text("\n".join(lines) + "\n", encoding="utf-8")
