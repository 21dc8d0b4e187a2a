"""`pyinstaller build.spec` makes this system's executables in dist/. See docs/building.md."""

import platform
import plistlib
import shutil
import sys
from pathlib import Path

from PyInstaller import log
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

CHECKOUT, WORK, DIST = Path(CONF["specpath"]), Path(CONF["workpath"]), Path(CONF["distpath"])
CODE = [str(CHECKOUT / folder) for folder in ("core", "gui", "resources")]
sys.path[:0] = [str(CHECKOUT / "resources" / "packaging"), *CODE]

import borrowed
import evenpoint_resources
from bundled_licences import write_notices
from evenpoint import __version__
from evenpoint_resources import licences
from icons import write_icon
from trimming import UNUSED_MODULES, trimmed

if lacking := borrowed.gather():
    log.logger.warning("Building without %s. See “What a build borrows” in docs/building.md.", ", ".join(lacking))

found = Analysis(
    [str(CHECKOUT / "resources" / "packaging" / "launch.py")],
    pathex=CODE,
    hiddenimports=[*collect_submodules("evenpoint"), "evenpoint_gui.pdf.headless"],  # some are loaded by name
    datas=[
        *collect_data_files("evenpoint_resources"),
        *copy_metadata("evenpoint"),  # for its entry points
        (str(CHECKOUT / "docs"), "evenpoint_resources/docs"),
        *((str(font), "evenpoint_resources/fonts") for font in borrowed.FOLDER.glob(borrowed.FONT)),
    ],
    excludes=UNUSED_MODULES,
)
binaries, datas = trimmed(found.binaries, found.datas)
notices = WORK / licences.FILE_NAME
write_notices(notices, [source for _place, source, _kind in binaries])
datas.append((f"evenpoint_resources/{notices.name}", str(notices), "DATA"))
code = [PYZ(found.pure), found.scripts]


def folder(*programs):
    return COLLECT(*programs, binaries, datas, name="evenpoint")


if sys.platform == "win32":
    # A windowed program has no standard output, so the commands need a twin.
    icon = write_icon(WORK / "evenpoint.ico")
    folder(
        EXE(*code, exclude_binaries=True, name="Evenpoint", icon=icon, console=False),
        EXE(*code, exclude_binaries=True, name="evenpoint-cli", icon=icon),
    )
elif sys.platform == "darwin":
    BUNDLE(
        folder(EXE(*code, exclude_binaries=True, name="evenpoint", console=False)),
        name="Evenpoint.app",
        icon=write_icon(WORK / "evenpoint.icns"),
        bundle_identifier="app.evenpoint.Evenpoint",
        version=__version__,
        info_plist=plistlib.loads((CHECKOUT / "resources" / "packaging" / "Info.plist").read_bytes()),
    )
else:
    folder(EXE(*code, exclude_binaries=True, name="evenpoint"))
    EXE(*code, binaries, datas, name=f"evenpoint-linux-{platform.machine()}")
    write_icon(DIST / "evenpoint" / "evenpoint.png")
    for name in ("evenpoint.desktop", "evenpoint.xml"):
        shutil.copy(evenpoint_resources.path(name), DIST / "evenpoint")
shutil.copy(notices, DIST / "evenpoint")
