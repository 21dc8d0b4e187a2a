"""Install Evenpoint into .venv, then open the sample or run the tests. It needs nothing but Python.

python3 resources/bootstrap.py [FILE...]
python3 resources/bootstrap.py test [PYTEST OPTIONS]
"""

import subprocess
import sys
import venv
from pathlib import Path

OLDEST_PYTHON = (3, 11)
CHECKOUT = Path(__file__).resolve().parents[1]
VENV = CHECKOUT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def python(*arguments: str, folder: Path = CHECKOUT) -> None:
    if status := subprocess.call([str(PYTHON), *arguments], cwd=folder):
        sys.exit(status)


def install(purpose: str, requirement: str) -> None:
    """Only when pyproject.toml has changed, so that later starts are quick and need no network."""
    wanted, installed = (CHECKOUT / "pyproject.toml").read_bytes(), VENV / f"installed-for-{purpose}.toml"
    if PYTHON.exists() and installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        venv.create(VENV, symlinks=sys.platform != "win32", with_pip=True)
    python("-m", "pip", "install", "--quiet", "--editable", requirement)
    installed.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Evenpoint needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    if sys.argv[1:2] == ["test"]:
        install("tests", ".[test]")
        python("-m", "evenpoint_gui.desktop.system")
        python("-m", "pytest", *sys.argv[2:])
    else:
        install("use", ".")
        python("-m", "evenpoint_gui", *(sys.argv[1:] or ["--sample"]), folder=Path.cwd())
