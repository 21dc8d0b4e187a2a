"""The program's icon in each system's format, drawn from the SVG."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

import evenpoint_resources

_ICO_SIZES = (16, 24, 32, 48, 64, 128, 256)
_ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def write_icon(target: Path) -> str:
    """A .png, .ico or .icns file. Qt's own writers of the last two hold only one size."""
    target.write_bytes({".png": lambda: _png(256), ".ico": _ico, ".icns": _icns}[target.suffix]())
    return str(target)


def _png(size: int) -> bytes:
    image, buffer = QImage(size, size, QImage.Format.Format_ARGB32), QBuffer()
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(evenpoint_resources.path("icons", "evenpoint.svg"))).render(painter)
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def _ico() -> bytes:
    index, pictures = struct.pack("<3H", 0, 1, len(_ICO_SIZES)), b""
    for size in _ICO_SIZES:
        picture, offset = _png(size), 6 + 16 * len(_ICO_SIZES) + len(pictures)
        index += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        pictures += picture
    return index + pictures


def _icns() -> bytes:
    def chunk(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    return chunk(b"icns", b"".join(chunk(kind, _png(size)) for kind, size in _ICNS_SIZES.items()))
