import functools
import io
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

# No test reaches the Hub; subprocesses inherit this.
os.environ["HF_HUB_OFFLINE"] = "1"
# What the tests convert or try stays out of the user's cache.
if "PYTEST_XDIST_WORKER" not in os.environ:
    ASSETS = tempfile.TemporaryDirectory()
    os.environ["HF_ASSETS_CACHE"] = ASSETS.name
# Tiny models only lose time to more threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A script's background jobs ignore Ctrl-C, and so would every process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# Taken out of the environment, so that only the tests that ask for real data see it.
# The other name hands it on to pytest's workers.
REAL_DATA = os.environ.pop("LATENTEXT_DATA", "") or os.environ.get("LATENTEXT_TEST_DATA", "")
os.environ["LATENTEXT_TEST_DATA"] = REAL_DATA


@pytest.fixture(autouse=True)
def arithmetic_is_left_alone():
    """Fails the test that is at fault, and not whichever later one shares its worker."""
    yield
    assert sys.float_info.min / 2 > 0, "this test left its process flushing denormal numbers to zero"


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA:
        pytest.skip("needs real data: set LATENTEXT_DATA to a data folder")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Gives the backbone of a kind in `latentext.storage.tiny_backbones`."""
    from latentext.storage.backbones import fetch
    from latentext.storage.tiny_backbones import build_tiny

    return functools.cache(lambda kind: fetch(str(build_tiny(kind, tmp_path_factory.mktemp(kind)))))


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """An LSTM autoencoder that knows `training_support.SENTENCES` by heart."""
    from training_support import fit, save

    folder = tmp_path_factory.mktemp("results") / "models" / "toy" / "aae"
    return save(fit("aae", steps=200), folder)


@pytest.fixture(scope="session")
def flow_folder(model_folder):
    """A flow that links `training_support.WORDS` to those sentences."""
    from training_support import fit_toy_flow

    return fit_toy_flow(model_folder, model_folder / "flow")


@pytest.fixture
def swapping_writer(monkeypatch, tiny):
    from editing_support import use_swapping_writer

    use_swapping_writer(monkeypatch.setattr, tiny("llama-gqa").folder())


@pytest.fixture
def command(monkeypatch, capsys):
    """Gives the exit status or error line, the lines of standard output, and standard error."""

    from latentext import cli

    def call(*arguments, given=b""):
        monkeypatch.setattr(sys, "argv", ["latentext", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(given))))
        with pytest.raises(SystemExit) as ending:
            cli.main()
        output, errors = capsys.readouterr()
        return ending.value.code, output.splitlines(), errors

    return call


def pytest_collection_modifyitems(items):
    """The longest file goes first, or one worker would be left with it at the end."""
    items.sort(key=lambda item: item.path.name != "test_smoke.py")
