"""Kills each kind of trainer with SIGKILL at random moments, and compares its result with an unbroken run's.

./run python tests/kill_trainers.py [--kills 20] [KIND...]
"""

import argparse
import functools
import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # before torch, or its threads would not survive a fork

from latentext.storage.backbones import fetch
from latentext.storage.tiny_backbones import build_tiny
from latentext.training.checkpoints import Store, resumable
from trainers import TRAINERS, digest


def written(folder):
    return max((path.stat().st_mtime_ns for path in folder.glob("[0-9]*")), default=0)


def survives(run, kills, folder):
    """Each try is a fork, which spares the imports. It is killed soon after its first new checkpoint."""
    expected, result, moments, done = digest(run()), folder / "result", random.Random(0), 0
    while True:
        before = written(folder / "job")
        if not (child := os.fork()):
            sys.stderr = (folder / "log").open("a")
            try:
                with resumable(Store(folder / "job", "key", 0 if done < kills else 3600)):
                    result.write_text(digest(run()))
            finally:
                os._exit(0)
        if done == kills:
            os.waitpid(child, 0)
            return done, result.read_text() == expected, (folder / "log").read_text().count("resuming")
        while not result.exists() and written(folder / "job") == before:
            if os.waitpid(child, os.WNOHANG)[0]:
                raise RuntimeError("a trainer failed; run its test in tests/training to see why")
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.03))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        if result.exists():
            raise RuntimeError(f"the run ended after {done} kills; raise --scale")
        done += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(TRAINERS))
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--scale", type=int, help="How many times longer than in the tests each run is.")
    options, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch:
        tiny = functools.cache(lambda kind: fetch(str(build_tiny(kind, Path(scratch, "tiny", kind)))))
        for kind in options.kinds:
            Path(scratch, kind).mkdir()
            run = functools.partial(TRAINERS[kind], tiny, options.scale or max(options.kills, 15))
            kills, identical, resumed = survives(run, options.kills, Path(scratch, kind))
            verdict = "identical" if identical else "DIFFERENT"
            print(f"{kind}: {kills} kills, {verdict}; resumed {resumed} times", flush=True)
            failed |= not identical or resumed < kills
    sys.exit(failed)


if __name__ == "__main__":
    main()
