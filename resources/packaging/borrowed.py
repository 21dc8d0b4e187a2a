"""The font and the licence texts that an executable takes from Debian's or Ubuntu's packages.

Run this there to fill build/borrowed, and copy that folder to a checkout on any other system.
"""

import shutil
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "build" / "borrowed"
FONT = "wqy-microhei.ttc"
FONT_NOTICE = "WenQuanYi Micro Hei.txt"
QT_NOTICES = "Third-party code in Qt.txt"  # written by qt_notices.py
_SOURCES = {
    FONT: "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
    FONT_NOTICE: "/usr/share/doc/fonts-wqy-microhei/copyright",
    # Qt's wheel for Linux brings its own ICU.
    "ICU.txt": str(next(Path("/usr/share/doc").glob("libicu[0-9]*/copyright"), "/usr/share/doc/libicu/copyright")),
    # The font's, Qt's and the system libraries' notices name these without quoting them.
    **{
        f"{name}.txt": f"/usr/share/common-licenses/{name}"
        for name in ("Apache-2.0", "GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3")
    },
}


def gather() -> list[str]:
    """Copy what this system has, and return what the folder still lacks."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, source in _SOURCES.items():
        if Path(source).exists():
            shutil.copyfile(source, FOLDER / name)
    return [name for name in (*_SOURCES, QT_NOTICES) if not (FOLDER / name).exists()]


if __name__ == "__main__" and (lacking := gather()):
    raise SystemExit(f"Not found: {', '.join(lacking)}. See docs/building.md.")
