"""Gather the notices of the third-party code inside Qt, which PySide's wheels leave out.

    python3 resources/packaging/qt_notices.py [SOURCE...]

Each SOURCE is the source folder of a Qt module. With none, it keeps an earlier result, or else takes the sources from
Debian's packages, which are of an older Qt.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import borrowed

TARGET = borrowed.FOLDER / borrowed.QT_NOTICES
_DEBIAN_RELEASE, _DEBIAN_PACKAGES = "trixie", ("qt6-base", "qt6-svg", "qt6-wayland")
_FACTS = ("Version", "Homepage", "QtUsage", "License")


def gather_notices(sources: Iterable[Path]) -> str:
    """From the qt_attribution.json files, out of which Qt makes the same pages of its own manual."""
    parts = []
    for source in sources:
        version = re.search(r'MODULE_VERSION "(.+)"', _read(source / ".cmake.conf"))
        assert version, f"{source} is not the source of a Qt module"
        parts.append(f"From the source of {source.name.partition('-')[0]} {version[1]}:")
        for file in sorted(source.glob("src/**/qt_attribution.json")):
            found = json.loads(_read(file), strict=False)
            for entry in found if isinstance(found, list) else [found]:
                if "libs" in entry.get("QtParts", ["libs"]):  # not only in Qt's tools, tests or examples
                    parts += _describe(entry, file.parent, source / "LICENSES")
    return "\n\n".join(parts)


def _describe(entry: dict[str, Any], folder: Path, common_licences: Path) -> Iterator[str]:
    yield "\n".join([entry["Name"], "-" * len(entry["Name"]), *(entry[fact] for fact in _FACTS if entry.get(fact))])
    yield "\n".join(_listed(entry, "Copyright"))
    files = [folder / name for key in ("CopyrightFile", "LicenseFile", "LicenseFiles") for name in _listed(entry, key)]
    if not entry.keys() & {"LicenseFile", "LicenseFiles"}:
        files += [common_licences / f"{name}.txt" for name in re.findall(r"[\w.+-]+", entry.get("LicenseId", ""))]
    yield from (_read(file) for file in files if file.stem not in ("AND", "OR", "WITH"))


def _listed(entry: dict[str, Any], key: str) -> list[str]:
    return [value] if isinstance(value := entry.get(key, []), str) else value


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip()


def fetch_from_debian(folder: Path) -> list[Path]:
    """From the mirror that this system uses, with a list of packages that is kept apart from the system's."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    if not (mirrors := subprocess.check_output(query, encoding="utf-8").split()):
        return []
    (folder / "lists").mkdir()
    (folder / "qt.list").write_text(f"deb-src {mirrors[0]} {_DEBIAN_RELEASE} main\n", encoding="utf-8")
    places = {"Etc::SourceList": "/dev/null", "Etc::SourceParts": ".", "State::Lists": "lists", "Cache": "."}
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={folder / place}" for name, place in places.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--tar-only", *_DEBIAN_PACKAGES], cwd=folder, check=True)
    for archive in folder.glob("*.orig.tar.xz"):
        subprocess.run(["tar", "--extract", "--exclude=tests", "--file", archive], cwd=folder, check=True)
    return sorted(file.parent for file in folder.glob("*/.cmake.conf"))


if __name__ == "__main__" and (sys.argv[1:] or not TARGET.exists()):
    with tempfile.TemporaryDirectory() as scratch:
        if not (named := list(map(Path, sys.argv[1:])) or fetch_from_debian(Path(scratch))):
            sys.exit("This is not Debian. Name the source folders of qtbase and qtsvg.")
        TARGET.parent.mkdir(parents=True, exist_ok=True)
        TARGET.write_text(gather_notices(named), encoding="utf-8")
