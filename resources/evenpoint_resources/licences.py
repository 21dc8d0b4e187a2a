"""The licences of what Evenpoint runs on, from the installed packages' own metadata."""

import platform
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from evenpoint_resources import path

FILE_NAME = "THIRD-PARTY-LICENCES.txt"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT = """\
Copyright (C) The Qt Company Ltd. and other contributors.
Evenpoint uses Qt and Qt for Python, unchanged, under the GNU Lesser General Public License, version 3.
They are shared libraries, which you may replace, in the program's folder or by building it anew from its source.
The licence: https://www.gnu.org/licenses/lgpl-3.0.html
Their source: https://code.qt.io
The third-party code that Qt includes: https://doc.qt.io/qt-6/licenses-used-in-qt.html
The executables quote its notices below, under “Third-party code in Qt”."""


def notices() -> str:
    if (written := path(FILE_NAME)).exists():  # the executable has no metadata, and more to declare
        return written.read_text(encoding="utf-8")
    packages = sorted(dependencies("evenpoint"), key=str.lower)
    return "".join([notice("Qt", _QT), _python_notice(), *map(package_notice, packages)])


def notice(title: str, text: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n{text.strip()}\n\n\n"


def dependencies(package: str) -> set[str]:
    """The installed packages that one needs, directly or not, without extras."""
    found = set()
    for requirement in metadata.requires(package) or ():
        if not re.search(r"\bextra\s*==", requirement):
            for installed in metadata.distributions(name=re.split(r"[^\w.-]", requirement)[0]):
                found |= {installed.name, *dependencies(installed.name)}
    return found


def package_notice(package: str) -> str:
    installed = metadata.distribution(package)
    fields = ("License-Expression", "License", "Author", "Author-email", "Home-page")
    facts = [f"{field}: {value}" for field in fields for value in installed.metadata.get_all(field, [])]
    texts = dict.fromkeys(_licence_texts(installed))
    return notice(f"{installed.name} {installed.version}", "\n\n".join(["\n".join(facts), *texts]))


def _licence_texts(installed: metadata.Distribution) -> Iterator[str]:
    for file in installed.files or ():
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search("/".join(file.parts[1:])):
            yield _text_of(file)


def _text_of(file: metadata.PackagePath) -> str:
    return Path(str(file.locate())).read_text(encoding="utf-8", errors="replace").strip()


def _python_notice() -> str:
    files = [*Path(sysconfig.get_path("stdlib")).glob("LICENSE*.txt"), *Path(sys.base_prefix).glob("LICENSE*.txt")]
    text = files[0].read_text(encoding="utf-8", errors="replace") if files else "https://docs.python.org/3/license.html"
    return notice(f"Python {platform.python_version()}", text)
