"""The built program's window. On Linux it is used by keyboard, on a virtual screen; elsewhere it only has to open."""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAIN = "Sample – Evenpoint"
PINYIN, PICKED = "lvyou", "旅游 Travel"
PATIENCE = 180  # seconds; a slow machine is no failure


def wait_for(what: str, happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not happened():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)


@contextmanager
def running(*command: str | Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:  # an idle Openbox can miss the signal
                process.kill()


class Screen:
    def __init__(self, display: str, home: Path) -> None:
        self.display, self.home = display, home
        self.environment = {"DISPLAY": display, "HOME": str(home)}

    def xdotool(self, *words: str) -> str:
        command = ["env", f"DISPLAY={self.display}", "LC_ALL=C.UTF-8", "xdotool", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout.strip()

    def press(self, *keys: str, opens: str = "") -> None:
        self.xdotool("key", "--delay", "300", *keys)
        if opens:
            self.wait_for_window(opens)

    def wait_for_window(self, title: str) -> None:
        def is_in_front() -> bool:
            errors = "".join(log.read_text(encoding="utf-8") for log in self.home.rglob("errors.log"))
            assert not errors, errors
            return self.xdotool("getactivewindow", "getwindowname").partition(" — ")[0] == title

        wait_for(f"the window “{title}”", is_in_front)

    def save_as(self, name: str) -> Path:
        """In the dialog that is about to open, which starts in the home folder."""
        self.wait_for_window("Save")
        self.press("ctrl+a")
        self.xdotool("type", name)
        self.press("Return")
        wait_for(name, (self.home / name).exists)
        print("saved", name, "from the window")
        return self.home / name

    def open_chart_menu(self) -> bool:
        """False while the Curves tab has nothing to show yet."""
        window = self.xdotool("getactivewindow")
        self.xdotool("mousemove", "--window", window, "450", "300", "click", "3", "sleep", "2")
        return len(self.xdotool("search", "--onlyvisible", "--class", "Evenpoint").split()) > 1

    def pick_by_pinyin(self) -> bool:
        """False while the Review tab has nothing to show yet."""
        self.press("ctrl+a")
        self.xdotool("type", PINYIN)
        self.press("Return")
        return any(PICKED.encode() in draft.read_bytes() for draft in self.home.glob(".local/**/*.evenpoint"))

    def hand_over(self, entry: int, name: str, asks: str = "") -> None:
        self.press("alt+f", "Up", "Up", "Right", *["Down"] * entry, "Return")
        if asks:
            self.wait_for_window(asks)
            self.press("Return")
        self.save_as(name)
        self.wait_for_window("Evenpoint")
        self.press("Return", opens=MAIN)


@contextmanager
def virtual_screen(home: Path) -> Iterator[Screen]:
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with running(*server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        assert xvfb.stdout
        screen = Screen(f":{int(xvfb.stdout.readline())}", home)
        with running("openbox", env=screen.environment, stderr=subprocess.DEVNULL):
            wait_for("the window manager", lambda: screen.xdotool("get_num_desktops"))
            yield screen


@contextmanager
def _sample_on_screen(program: Path, home: Path) -> Iterator[Screen]:
    with virtual_screen(home) as screen, running(program, "--sample", env=screen.environment) as window:
        screen.wait_for_window(MAIN)
        yield screen
        screen.press("ctrl+q")
        assert window.wait(PATIENCE) == 0


def use_window(program: Path, home: Path) -> Path:
    """Show every tab and the manual, decide on a document and export everything. Returns the saved work."""
    with _sample_on_screen(program, home) as screen:
        for tab in "987654321":
            screen.press(f"ctrl+{tab}", opens=MAIN)
            time.sleep(1)  # to be drawn; an error there shows in the log
        screen.press("F1", opens="Manual")
        screen.press("Escape", opens=MAIN)
        screen.press("ctrl+e", opens="Export")
        screen.press("Return")
        screen.save_as("window.pdf")
        screen.wait_for_window(MAIN)
        screen.press("ctrl+4")
        for name in ("curve.png", "curve.svg", "curve.pdf"):
            wait_for("a chart's menu", screen.open_chart_menu)
            screen.press("Down", "Down", "Return", opens="Save the chart")
            screen.press("Return")
            screen.save_as(name)
            screen.wait_for_window(MAIN)
        screen.press("ctrl+8")
        wait_for("a decision to be kept", screen.pick_by_pinyin)
        screen.hand_over(0, "corrected.csv")
        screen.hand_over(1, "corrected.xlsx")
        screen.hand_over(2, "changes.csv")
        screen.hand_over(3, "queue.xlsx", asks="Hand out as workbooks")
        screen.press("ctrl+s")
        saved = screen.save_as("work.evenpoint")
        screen.wait_for_window("Evenpoint")  # offers to open such files by a double-click
        screen.press("Return", opens=f"{saved.name} – Evenpoint")
    return saved


def double_click(saved: Path) -> None:
    """As a file manager does it."""
    with virtual_screen(saved.parent) as screen:
        subprocess.run(["gio", "open", saved], env=screen.environment | {"LANG": "C.UTF-8"}, check=True)
        screen.wait_for_window(f"{saved.name} – Evenpoint")
        screen.press("ctrl+q")
        screen.wait_for_window("")
    print("opened", saved.name, "by a double-click")


def look_at_window(program: Path, environment: dict[str, str], home: Path) -> None:
    if sys.platform == "linux":
        with _sample_on_screen(program, home):
            print("opened the window of", program.name)
    elif sys.platform == "win32":
        with running(program, "--sample", "--lang", "en", env=environment):
            wait_for("the window", lambda: ctypes.windll.user32.FindWindowW(None, MAIN))
    else:  # macOS tells a window's title only to programs that the user has allowed to ask
        with running(program, "--sample", env=environment) as window:
            time.sleep(30)
            assert window.poll() is None, "the program ended by itself"
