"""Whether a stamp describes the job that is wanted now."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from latentext.experiment.jobs.job import Job
from latentext.runtime.installation import code_version
from latentext.storage.stamps import Hashes, Stamp


def stamp_for(job: Job, hashes: Hashes) -> Stamp:
    """As the job would write it, with its inputs and outputs as they are now."""
    inputs, own_files = job.input_hashes(hashes)
    return Stamp(
        rule=job.rule,
        settings=job.settings,
        inputs=inputs,
        own_files=own_files,
        outputs=job.output_hashes(hashes),
        computation=job.computation,
        code=job.code,
        version="",
        results=job.results,
        log=job.name(job.log),
        finished="",
        seconds=None,
    )


def finished(started: Stamp, job: Job, seconds: float) -> Stamp:
    """The inputs stay as they were at the start, so that an edit during the job is noticed."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    ending = {"outputs": job.output_hashes(Hashes()), "version": code_version(), "finished": now}
    return started.model_copy(update=ending | {"seconds": round(seconds, 3)})


def other_cause(stamp: Stamp, wanted: Stamp, at_default: Collection[str]) -> str | None:
    """Why what `stamp` describes is not what is wanted, whatever has become of its files since."""
    if key := next(changed_keys(stamp.settings, wanted.settings, at_default), None):
        return f"{key.removeprefix('settings.').lstrip('_')} has changed"
    for name, content in wanted.inputs.items():
        if stamp.inputs.get(name) != content:
            return f"its input {name} has changed"
    # Where the user's files lie does not matter, but their order does.
    if list(stamp.own_files.values()) != list(wanted.own_files.values()):
        changed = (
            name for name, content in wanted.own_files.items() if content not in stamp.own_files.values()
        )
        return f"{next(changed, 'the list of its inputs')} has changed"
    if list(stamp.inputs) != list(wanted.inputs):
        return "the list of its inputs has changed"
    return "the code computes something else" if stamp.computation != wanted.computation else None


def why_stale(stamp: Stamp | None, wanted: Stamp, at_default: Collection[str]) -> str | None:
    """None if the outputs on disk are those that the job would make."""
    if missing := [name for name, content in wanted.outputs.items() if content is None]:
        return f"{missing[0]} is missing"
    if stamp is None:
        return "no stamp says what made it"
    if altered := [name for name, content in wanted.outputs.items() if stamp.outputs.get(name) != content]:
        return f"{altered[0]} is not the file that was stamped"
    return other_cause(stamp, wanted, at_default)


def changed_keys(then: Any, now: Any, at_default: Collection[str], key: str = "") -> Iterator[str]:
    """A key that a later release has added changes nothing while it has its default."""
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        then, now = ({str(index): each for index, each in enumerate(side)} for side in (then, now))
    if not (isinstance(then, dict) and isinstance(now, dict)):
        if then != now:
            yield key
        return
    for name in now | then:
        inner = f"{key}.{name}".lstrip(".")
        if name in then and name in now:
            yield from changed_keys(then[name], now[name], at_default, inner)
        elif inner not in at_default:
            yield inner
