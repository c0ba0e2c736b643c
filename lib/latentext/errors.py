"""The one exception for problems that a user can fix, and how programs show it."""

import inspect
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class LatentextError(Exception):
    """Bad input. The message is one line that names the file, line or key, and the fix."""


class CutOffWarning(UserWarning):
    """Generated sentences reached the token limit before their end."""

    def __init__(self, count: int, total: int, limit: int) -> None:
        super().__init__(
            f"{count} of {total} sentences were cut off at {limit} tokens; "
            "raise max_tokens, unless they only repeat themselves"
        )
        self.count = count


def warn_caller(warning: Warning) -> None:
    """Point the warning at the line that called into this package, however deep we are."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "latentext":
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def first_line(error: BaseException) -> str:
    """Another library's complaint, short enough to quote inside our one line."""
    lines = str(error).strip().splitlines()
    return lines[0].strip().rstrip(".") if lines else type(error).__name__


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with one line and no traceback when the cause lies outside our code."""
    try:
        yield
    except LatentextError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:
        # The reader left (`| head`). Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        if error.strerror is None:
            raise
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error.strerror}"
        )
