"""The notices of an executable, which holds more than an installation does."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

import borrowed
from evenpoint_resources.licences import notice, notices, package_notice


def write_notices(target: Path, libraries: Iterable[str]) -> None:
    system = [Path("/usr/share/doc", package, "copyright") for package in _debian_packages(libraries)]
    files = {file.parent.name: file for file in system if file.exists()}
    files |= {file.stem: file for file in sorted(borrowed.FOLDER.glob("*.txt"))}
    others = [notice(title, file.read_text(encoding="utf-8", errors="replace")) for title, file in files.items()]
    target.write_text("".join([notices(), package_notice("pyinstaller"), *others]), encoding="utf-8")


def _debian_packages(libraries: Iterable[str]) -> list[str]:
    if not shutil.which("dpkg-query"):
        return []
    # By a pattern, because dpkg knows a library under either /lib or /usr/lib.
    patterns = [f"*/{Path(library).name}" for library in libraries if library.startswith(("/lib", "/usr/lib"))]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, encoding="utf-8", check=False)
    return sorted({line.partition(":")[0] for line in found.stdout.splitlines()})
