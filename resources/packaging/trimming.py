"""What PyInstaller finds and the program never uses. After a change here, run smoke.py on the result."""

import re
from pathlib import Path, PurePath

import scipy
from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # the place in the bundle, the source, the kind

UNUSED_MODULES = [
    # Installed for development, and imported by some library if present.
    *("babel", "hypothesis", "mypy", "pygments", "pytest", "_pytest", "rich", "setuptools", "pkg_resources"),
    *("cloudpickle", "jinja2", "lxml", "matplotlib", "PIL", "polars", "sklearn", "yaml"),
    *("threadpoolctl", "typing_extensions"),
    *("curses", "readline", "tkinter", "pydoc_data"),
    # Of SciPy, only the sparse arrays are used.
    *(f"scipy.{name}" for name in scipy.submodules if name != "sparse"),
    *("scipy.sparse.csgraph", "scipy.sparse.linalg"),
    *(f"PySide6.Qt{name}" for name in ("DBus", "Network", "PrintSupport", "Qml", "Quick", "UiTools")),
    # Arrow's network and cloud clients.
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "_azurefs", "_gcsfs", "_hdfs", "_s3fs")),
    *(f"pyarrow.{name}" for name in ("substrait", "_substrait", "_pyarrow_cpp_tests", "conftest")),
]
_QT_PLUGINS = re.compile(
    r"""platforms/(lib)?q(xcb|wayland.*|windows|cocoa|offscreen)\.
      | platforminputcontexts/lib(compose|ibus)  # typing Chinese on Linux
      | platformthemes/libqxdgdesktopportal      # the desktop's file dialogs and dark mode
      | wayland-(shell-integration/libxdg|decoration-client)
      | (iconengines|imageformats)/(lib)?qsvg""",
    re.VERBOSE,
)
_UNUSED_FILES = re.compile(
    r"""pyarrow/(include|includes|src|tests)/
      | pyarrow/.*\.(pxd|pxi|pyx|pyi|h|lib)$
      | pyqtgraph/(colors/maps|icons/peegee)/
      | PySide6/.*translations/(?!qtbase_zh_CN)
      | PySide6/opengl32sw""",
    re.VERBOSE,
)
# Libraries that are only ever linked, never loaded by name, so they can go once nothing links them.
_LINKED_ONLY = re.compile(
    r"""lib(?!python)[^/]*\.so[.\d]*$
      | pyarrow/(libarrow|arrow\w*\.dll)
      | scipy\.libs/
      | PySide6/(Qt/lib/lib|Qt6\w*\.dll)""",
    re.VERBOSE,
)


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    binaries = _still_linked([entry for entry in binaries if _is_used(entry)])
    datas = [entry for entry in datas if _is_used(entry)]
    gone = {entry for entry in datas if entry[2] == "SYMLINK" and _LINKED_ONLY.match(_place(entry))}
    kept = {PurePath(entry[0]).name for entry in binaries}
    return binaries, [entry for entry in datas if entry not in gone or PurePath(entry[1]).name in kept]


def _place(entry: Entry) -> str:
    return PurePath(entry[0]).as_posix()


def _is_used(entry: Entry) -> bool:
    _before, is_plugin, plugin = _place(entry).partition("/plugins/")
    return bool(_QT_PLUGINS.match(plugin)) if is_plugin else not _UNUSED_FILES.match(_place(entry))


def _still_linked(binaries: list[Entry]) -> list[Entry]:
    spare = [entry for entry in binaries if _LINKED_ONLY.match(_place(entry))]
    kept = [entry for entry in binaries if entry not in spare]
    for _where, source, _kind in kept:  # grows on the way
        linked = {Path(name).name.lower() for name, _found in get_imports(source)}
        kept += [entry for entry in spare if PurePath(entry[0]).name.lower() in linked and entry not in kept]
    return kept
