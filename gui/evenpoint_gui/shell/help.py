"""The Help menu, and the manual in a window of its own, offline."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlockFormat, QTextCursor, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser, QWidget

import evenpoint_resources
from evenpoint import __version__
from evenpoint.base.i18n import _, language
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import name_list, set_properties
from evenpoint_gui.widgets.dialogs import Dialog, inform
from evenpoint_gui.widgets.layouts import row

PAGES = (
    *("tour", "inputs", "corpora", "tools"),
    *("metrics", "comparing", "systems", "acceptance", "slices", "texts"),
    *("review", "annotators", "exports", "command-line"),
)
PICTURE_WIDTH = 720


def page_path(name: str) -> Path:
    return evenpoint_resources.manual() / ("" if language() == "en" else language()) / f"{name}.md"


def _title_of(page: str) -> str:
    """Its heading, up to any colon."""
    return re.split("[:：\n]", page_path(page).read_text(encoding="utf-8"))[0].removeprefix("# ")


class Manual(Dialog):
    """The manual's pages, beside a list of them."""

    def __init__(self, page: str, parent: QWidget) -> None:
        super().__init__(parent, _("Manual"))
        self.contents, self.text = set_properties(name_list(_("Contents")), maximumWidth=220), _Browser()
        self.contents.addItems(list(map(_title_of, PAGES)))
        self.contents.currentRowChanged.connect(self._open)
        self.text.sourceChanged.connect(self._follow)
        self.contents.setCurrentRow(PAGES.index(page))
        self.arrange(row(self.contents, self.text, spacing=10))
        self.resize(1040, min(760, parent.height() - 30))

    def _open(self, index: int) -> None:
        if index >= 0:
            self.text.setSource(QUrl.fromLocalFile(page_path(PAGES[index])))

    def _follow(self, url: QUrl) -> None:
        name = Path(url.path()).stem
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(PAGES.index(name) if name in PAGES else -1)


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
    dialog.arrange(set_properties(QPlainTextEdit(notices(), readOnly=True), accessibleName=dialog.windowTitle()))
    dialog.resize(760, 600)
    dialog.show()


def show_about(parent: QWidget) -> None:
    text = _("Evenpoint {version}\n\nHow good is your text classifier, and your corpus? It works offline.")
    inform(parent, text.format(version=__version__))
