"""A training that is killed goes on to the very weights of an unbroken one."""

import errno
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from safetensors import safe_open

from latentext.errors import LatentextError
from latentext.storage.files import write_text
from latentext.training.checkpoints import Checkpoint, State, Store, resumable
from trainers import TRAINERS, digest
from workflow_support import ROOT


class Crash(BaseException):
    pass


def crash_after(monkeypatch, saves):
    after_step, calls = Checkpoint.after_step, iter(range(1, 10**6))

    def crashing(*arguments):
        after_step(*arguments)
        if next(calls) % saves == 0:
            raise Crash

    monkeypatch.setattr(Checkpoint, "after_step", crashing)


@pytest.mark.parametrize("kind", TRAINERS)
def test_every_trainer_resumes_bit_for_bit(kind, tiny, tmp_path, monkeypatch):
    unbroken, crashes = digest(TRAINERS[kind](tiny)), 0
    crash_after(monkeypatch, 5)
    while True:
        try:
            with resumable(Store(tmp_path / "job", "key", 0)):
                resumed = digest(TRAINERS[kind](tiny))
            break
        except Crash:
            crashes += 1
    assert crashes >= 2 and resumed == unbroken and not (tmp_path / "job").exists()


@pytest.mark.slow
def test_real_kills_at_random_moments():
    command = [sys.executable, ROOT / "tests/kill_trainers.py", "--kills", "5", "aae", "joint-hmm"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("5 kills, identical") == 2, done.stdout + done.stderr


def test_sigterm_saves_at_once_and_the_run_resumes(tiny, tmp_path, monkeypatch, capsys):
    unbroken, after_step, steps = digest(TRAINERS["aae"](tiny)), Checkpoint.after_step, []

    def signalled(*arguments):
        after_step(*arguments)
        steps.append(1)
        if len(steps) == 3:
            os.kill(os.getpid(), signal.SIGTERM)

    monkeypatch.setattr(Checkpoint, "after_step", signalled)
    with pytest.raises(SystemExit, match="143"), resumable(Store(tmp_path, "key", 3600)):
        TRAINERS["aae"](tiny)
    assert (
        "stopped by a signal" in capsys.readouterr().err
        and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    with resumable(Store(tmp_path, "key", 3600)):
        assert digest(TRAINERS["aae"](tiny)) == unbroken
    assert "resuming" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("key", "content", "message"), [("other", None, "other settings"), ("key", b"cut", "damaged")]
)
def test_an_unfit_checkpoint_is_never_resumed(tiny, tmp_path, monkeypatch, capsys, key, content, message):
    with monkeypatch.context() as patch, pytest.raises(Crash), resumable(Store(tmp_path, "key", 0)):
        crash_after(patch, 3)
        TRAINERS["betavae"](tiny)
    if content:
        (tmp_path / "1-key.safetensors").write_bytes(content)
    with resumable(Store(tmp_path, key, 3600)):
        assert digest(TRAINERS["aae"](tiny)) == digest(TRAINERS["aae"](tiny))
    assert message in capsys.readouterr().err


def test_a_diverging_run_keeps_its_last_good_state(tmp_path):
    from training_support import fit

    with (
        pytest.raises(LatentextError, match=r"at step \d+ of \d+; .*last-good"),
        resumable(Store(tmp_path, "key", 3600)),
    ):
        fit("betavae", steps=20, posterior_learning_rate=1e6)
    with safe_open(tmp_path / "last-good.safetensors", "np") as kept:
        weights = [kept.get_tensor(name) for name in kept.keys() if name.startswith("weights/")]  # noqa: SIM118
    assert len(weights) > 5 and all(np.isfinite(weight).all() for weight in weights)


def test_a_full_disk_damages_nothing(tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_text(tmp_path / "table.csv", "old")
    with resumable(Store(tmp_path / "job", "key", 0)), Checkpoint("test") as checkpoint:
        checkpoint.after_step(lambda: State({}, {"step": 1}))
        monkeypatch.setattr(os, "fsync", full)
        checkpoint.after_step(lambda: State({}, {"step": 2}))
        assert checkpoint.load().record == {"step": 1} and "could not be written" in capsys.readouterr().err
    with pytest.raises(LatentextError, match=r"table\.csv could not be written, because the disk is full"):
        write_text(tmp_path / "table.csv", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"table.csv": "old"}
