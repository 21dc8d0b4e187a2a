"""The Help menu, and the manual in a window of its own, offline."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlockFormat, QTextCursor, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit, QTextBrowser, QWidget

import evenpoint_resources
from evenpoint import __version__
from evenpoint.base.i18n import N_, _, language
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import name_list, row, set_properties, tell
from evenpoint_gui.widgets.dialogs import Dialog

PAGES = {
    "tour": N_("A ten-minute tour"),
    "inputs": N_("Input files"),
    "corpora": N_("Corpora"),
    "tools": N_("Other tools' files"),
    "metrics": N_("Metric definitions"),
    "comparing": N_("Comparing and thresholds"),
    "systems": N_("Systems and seeds"),
    "acceptance": N_("Acceptance"),
    "slices": N_("Filters, slices and unsure models"),
    "texts": N_("Reading the texts"),
    "review": N_("Review and repair"),
    "annotators": N_("Annotators"),
    "exports": N_("Exports"),
    "command-line": N_("Command line and Python"),
}
PICTURE_WIDTH = 720


def page_path(name: str) -> Path:
    return evenpoint_resources.manual() / ("" if language() == "en" else language()) / f"{name}.md"


class Manual(Dialog):
    """The manual's pages, beside a list of them."""

    def __init__(self, page: str, parent: QWidget) -> None:
        super().__init__(parent, _("Manual"))
        self.contents, self.text = set_properties(name_list(_("Contents")), maximumWidth=210), _Browser()
        self.contents.addItems([_(title) for title in PAGES.values()])
        self.contents.currentRowChanged.connect(self._open)
        self.text.sourceChanged.connect(self._follow)
        self.contents.setCurrentRow(list(PAGES).index(page))
        self.setLayout(row(self.contents, self.text, spacing=10, margins=(10, 10, 10, 10)))
        self.resize(1020, min(760, parent.height() - 30))

    def _open(self, index: int) -> None:
        if index >= 0:
            self.text.setSource(QUrl.fromLocalFile(page_path(list(PAGES)[index])))

    def _follow(self, url: QUrl) -> None:
        name = Path(url.path()).stem
        self.contents.blockSignals(True)
        self.contents.setCurrentRow(list(PAGES).index(name) if name in PAGES else -1)
        self.contents.blockSignals(False)


class _Browser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        set_properties(self, accessibleName=_("Manual"))
        self.setFont(theme.current().font(14))
        self.anchorClicked.connect(self._visit)
        self.sourceChanged.connect(self._give_room)

    def loadResource(self, kind: int, url: QUrl | str) -> Any:
        """Screenshots are made smaller, smoothly, to fit."""
        found = super().loadResource(kind, url)
        if not QUrl(url).path().endswith(".png") or found is None:
            return found
        ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        picture = QImage.fromData(found).scaledToWidth(int(PICTURE_WIDTH * ratio), smooth)
        picture.setDevicePixelRatio(ratio)
        return picture

    def _visit(self, link: QUrl) -> None:
        if (url := self.source().resolved(link)).isLocalFile():
            self.setSource(url)
        else:
            QDesktopServices.openUrl(url)

    def _give_room(self) -> None:
        """Qt sets Markdown very tight."""
        document = self.document()
        document.setDocumentMargin(18)
        block = document.begin()
        while block.isValid():
            cursor, look = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable() and "\ufffc" not in block.text():
                look.setLineHeight(125, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
                look.setTopMargin(22 if look.headingLevel() > 1 else 0 if look.nonBreakableLines() else 4)
                look.setBottomMargin(0 if look.nonBreakableLines() else 3 if block.textList() else 8)
                look.setNonBreakableLines(False)
                cursor.setBlockFormat(look)
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                frame = table.format()
                frame.setCellPadding(5)
                frame.setBorderCollapse(False)
                frame.setCellSpacing(0)
                frame.setBorder(0.5)
                frame.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                frame.setTopMargin(8)
                frame.setBottomMargin(12)
                frame.setBorderBrush(theme.current().colour("edge"))
                table.setFormat(frame)


def show_licences(parent: QWidget) -> None:
    from evenpoint_resources.licences import notices

    dialog = Dialog(parent, _("Third-party licences"))
    dialog.setLayout(row(set_properties(QPlainTextEdit(notices(), readOnly=True), accessibleName=dialog.windowTitle())))
    dialog.resize(760, 600)
    dialog.show()


def show_about(parent: QWidget) -> None:
    text = _("Evenpoint {version}\n\nHow good is your text classifier, and your corpus? It works offline.")
    tell(parent, text.format(version=__version__), QMessageBox.Icon.Information)
