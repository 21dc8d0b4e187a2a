"""Seconds from starting each Linux program named until its window is in front, as the median of five starts."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from smoke_window import Screen, running, virtual_screen


def seconds_to_window(program: str, screen: Screen) -> float:
    began = time.perf_counter()
    with running(program, env=screen.environment, stderr=subprocess.DEVNULL):
        screen.wait_for_window("Evenpoint")
        seconds = time.perf_counter() - began
    screen.wait_for_window("")
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, virtual_screen(Path(home)) as screen:
        for program in sys.argv[1:]:
            print(f"{program}: {statistics.median(seconds_to_window(program, screen) for _start in range(5)):.1f} s")
