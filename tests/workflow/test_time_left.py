import time
from pathlib import Path
from types import SimpleNamespace

from latentext.experiment import time_left
from latentext.storage.stamps import stamp_path
from workflow_support import config


def job(name, run="llamavae-beta0.0", reason="it is missing", inputs=()):
    return SimpleNamespace(
        rule="train_autoencoder",
        wildcards={"corpus": "wordnet", "run": run},
        output=f"{name}.json",
        outputs=[f"{name}.json"],
        inputs={"parent": [f"{each}.json" for each in inputs]},
        log=f"{name}.log",
        reason=reason,
    )


def test_the_time_left_follows_the_pace_so_far(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs, started = [job(name) for name in "abcd"], time.time() - 10

    def line():
        return time_left.progress_line(config(), jobs, started, started + 180)

    assert line() is None
    stamp_path("a.json").touch()
    assert line().endswith("25% done, about 9 min left")
    Path("b.log").touch()
    assert line().endswith("38% done, about 5 min left")
    jobs[2:] = [job("c", run="llamavae-start")]
    assert int(line().split()[-3]) > 5
    for name in "bc":
        stamp_path(f"{name}.json").touch()
    assert line() is None


def test_only_jobs_that_will_run_are_counted():
    jobs = [job("stale"), job("after", reason=None, inputs=["stale"]), job("done", reason=None)]
    assert time_left._pending(jobs) == jobs[:2]
