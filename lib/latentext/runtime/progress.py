"""Progress on standard error: a bar on a terminal, a line every few seconds in a log."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

LOG_INTERVAL_SECONDS = 15


class _WholeLines:
    """Turns a bar's redraws into lines, so that parallel jobs and log files stay readable."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)

    def flush(self) -> None:
        pass


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> tqdm:
    """A tqdm bar with an estimate of the time left. Work that ends quickly prints nothing."""
    if sys.stderr.isatty():
        return tqdm(items, desc=label, delay=1, leave=False, **options)
    return tqdm(
        items,
        desc=label,
        file=_WholeLines(),
        delay=3,
        mininterval=LOG_INTERVAL_SECONDS,
        maxinterval=float("inf"),
        bar_format="{l_bar} {r_bar}",
        **options,
    )
