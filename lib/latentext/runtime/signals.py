"""The signals that ask a program to stop."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

HANG_UP = [signal.SIGHUP] if sys.platform != "win32" else []


def stopping_signals() -> list[signal.Signals]:
    """Less any that this process was started to ignore, as by `nohup`."""
    numbers = [signal.SIGINT, signal.SIGTERM, *HANG_UP]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """End as on any other exit, so that files which are half written are removed."""

    def stop(number: int, _: Any) -> None:
        sys.exit(128 + number)

    earlier = {number: signal.signal(number, stop) for number in stopping_signals()}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
