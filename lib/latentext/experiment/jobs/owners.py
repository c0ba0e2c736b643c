"""Which runs are alive in this working directory, so that a dead one's lock need not be removed by hand."""

import atexit
import os
import shutil
import socket
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from latentext.experiment.jobs.job import STATE

_OWNERS = STATE / "owners"


def take_over_from_dead_runs(locks: Path) -> None:
    """Remove `locks` if all the runs that may hold them were on this host and have died. Then join them."""
    host = _OWNERS / socket.gethostname()
    with FileLock(STATE / "owners.lock"):
        owners = list(_OWNERS.glob("*/*"))
        dead = [owner for owner in owners if owner.parent == host and _is_free(owner)]
        if dead and dead == owners:
            shutil.rmtree(locks, ignore_errors=True)
        if not locks.exists():  # as after `--unlock`; until then the dead still explain them
            for owner in filter(_is_free, owners):
                owner.unlink(missing_ok=True)
        # The system frees it when this process ends, however that happens.
        own = FileLock(host / str(os.getpid()))
        own.acquire()
    atexit.register(_leave, own)


def _leave(own: BaseFileLock) -> None:
    Path(own.lock_file).unlink(missing_ok=True)


def _is_free(owner: Path) -> bool:
    try:
        with FileLock(owner, blocking=False):
            return True
    except Timeout:
        return False
