"""Colours and fonts: light, dark, and paper, which never follows the screen."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import islice
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPalette, QRawFont
from PySide6.QtWidgets import QApplication

import evenpoint_resources
from evenpoint.report.blocks import Colour

_LATIN = ("Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "Arial", "Tahoma", "Nimbus Sans", "DejaVu Sans")
_SYSTEM_CHINESE = ("Microsoft YaHei UI", "PingFang SC")
# Text set in this font copies out of a PDF correctly. With Noto Sans CJK, 225 common characters come out as radicals.
BUNDLED_CHINESE = "WenQuanYi Micro Hei"


@dataclass(frozen=True)
class Theme:
    """The colours of the light or the dark look, by their use."""

    window: str
    card: str
    line: str
    edge: str
    text: str
    muted: str
    faint: str
    accent: str
    fill: str  # behind white text
    pale: str
    tint: str
    good: str
    warm: str
    bad: str
    models: tuple[str, ...]  # after Okabe and Ito, which colour-blind readers can tell apart
    paper: bool = False

    def colour(self, which: Colour | str, opacity: float = 1) -> QColor:
        colour = QColor(self.models[which % len(self.models)] if isinstance(which, int) else getattr(self, which))
        colour.setAlphaF(opacity)
        return colour

    def font(self, pixels: int = 13, bold: bool = False) -> QFont:
        return _font(pixels, bold, self.paper)

    def metrics(self, pixels: int = 13, bold: bool = False) -> QFontMetricsF:
        return QFontMetricsF(self.font(pixels, bold))


LIGHT = Theme(
    window="#f4f6f9",
    card="#ffffff",
    line="#e3e7ed",
    edge="#ccd3dc",
    text="#1c2430",
    muted="#5d6877",
    faint="#9aa4b1",
    accent="#1769aa",
    fill="#1769aa",
    pale="#8fbce0",
    tint="#e7f1fa",
    good="#00805e",
    warm="#d9730d",
    bad="#c2410c",
    models=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#d55e00",
        "#56b4e9",
        "#6b5b95",
        "#8a8a2a",
        "#882255",
        "#444444",
    ),
)
DARK = Theme(
    window="#15191f",
    card="#1e242c",
    line="#2d353f",
    edge="#414b58",
    text="#e4e9f0",
    muted="#9ca8b7",
    faint="#6b7786",
    accent="#62aeee",
    fill="#2677bd",
    pale="#34628a",
    tint="#22364a",
    good="#3cc49b",
    warm="#f0a04b",
    bad="#f58b5c",
    models=(
        "#4aa8e8",
        "#f0b030",
        "#2cc39a",
        "#dd92bd",
        "#f07c36",
        "#a5dbf8",
        "#a594d6",
        "#c4c45a",
        "#e8628c",
        "#d0d0d0",
    ),
)
PAPER = replace(LIGHT, window="#ffffff", paper=True)

_current = LIGHT


def current() -> Theme:
    return _current


def apply(app: QApplication, theme: Theme) -> None:
    global _current
    _current = theme
    palette = QPalette(theme.colour("card"), theme.colour("window"))
    role = QPalette.ColorRole
    for name, roles in {
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "card": (role.Base, role.Button, role.ToolTipBase),
        "window": (role.Window, role.AlternateBase),
        "fill": (role.Highlight, role.Accent),
        "accent": (role.Link, role.LinkVisited),
        "faint": (role.PlaceholderText,),
    }.items():
        for each in roles:
            palette.setColor(each, theme.colour(name))
    palette.setColor(role.HighlightedText, QColor("white"))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.colour("faint"))
    app.setPalette(palette)
    sheet = Template(evenpoint_resources.path("style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=evenpoint_resources.path("icons").as_posix()))
    app.setFont(theme.font())  # last: on Windows, a first style sheet gives menus and lists the system's font back


def mixed(start: QColor, end: QColor, share: float) -> QColor:
    channels = zip(start.getRgbF(), end.getRgbF(), strict=True)  # type: ignore[call-overload]
    return QColor.fromRgbF(*(one + (other - one) * share for one, other in channels))


@cache
def _latin_family() -> list[str]:
    """An installed font that is not Chinese, or English would get wide quotation marks and mid-line ellipses."""

    def suits(name: str) -> bool:
        has = QRawFont.fromFont(QFont(name)).supportsCharacter
        return not QFontDatabase.isFixedPitch(name) and all(has(ord(each)) for each in "a“…") and not has(ord("中"))

    others = sorted(QFontDatabase.families(), key=lambda name: "Sans" not in name)
    return list(islice(filter(suits, [*filter(QFontDatabase.hasFamily, _LATIN), *others]), 1))


@cache
def _font(pixels: int, bold: bool, paper: bool) -> QFont:
    """Sized in pixels, so that no screen's resolution changes a layout."""
    chinese = (BUNDLED_CHINESE, *_SYSTEM_CHINESE) if paper else (*_SYSTEM_CHINESE, BUNDLED_CHINESE)
    font = QFont([*_latin_family(), *chinese])
    font.setPixelSize(pixels)
    font.setBold(bold)
    if paper:
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setFeature(QFont.Tag("liga"), 0)  # or "fi" is not found when the PDF is searched
    return font
