"""Python's cycle collector runs only between Qt's events.

Left alone, it starts at any allocation and on any thread. A Qt object freed off the GUI thread, or in the middle of a
call into Qt, crashes the program or hangs it.
"""

import gc

from PySide6.QtCore import QCoreApplication, QTimer


def collect_between_events(app: QCoreApplication) -> None:
    """A command handles no events, so from here on it does not collect at all: it is about to end."""
    gc.disable()
    timer = QTimer(app, interval=1000)
    timer.timeout.connect(_collect_what_is_due)
    timer.start()


def _collect_what_is_due() -> None:
    counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
    if due := [generation for generation, (count, most) in enumerate(counts) if count > most]:
        gc.collect(due[-1])
