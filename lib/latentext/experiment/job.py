"""One job as its rule describes it, and whether a stamp says that it has been done."""

import glob
import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from latentext.experiment.revisions import computation
from latentext.report.tables.layouts import FURTHER_SEED, START
from latentext.storage import store
from latentext.storage.files import write_text
from latentext.storage.stamps import Hashes, Stamp

STATE = Path(".snakemake/latentext")
"""For what only concerns runs in this working directory. Deleting it loses nothing."""
HASHES = STATE / "hashes.json"
LINKS = STATE / "links"
"""Stand-ins for those of the user's files that Snakemake cannot take as inputs."""

Kind = Literal["fetch", "prepare", "train", "score", "report"]


class Job(BaseModel):
    rule: str
    kind: Kind
    wildcards: dict[str, str]
    results: str
    outputs: list[str]
    namesakes: str
    """A pattern for the first output of the jobs that may differ from this one in name alone."""
    log: str
    inputs: dict[str, list[str]]
    settings: dict[str, Any]
    at_default: list[str]
    """The keys inside `settings`, joined by dots, that have their schema's default."""
    checkpoints: str
    """The folder of this job's."""
    checkpoint_seconds: float
    curves: str | None
    """The folder for live curves."""
    reason: str | None = None
    """Why the outputs on disk are not this job's, as judged before the run."""

    @property
    def output(self) -> str:
        """The first, by which the job goes."""
        return self.outputs[0]

    @property
    def snakemake_rule(self) -> str:
        """A shared start is trained and stored like any autoencoder, by a rule with a name of its own."""
        run = self.wildcards.get("run", "").partition(FURTHER_SEED)[0]
        return "train_start" if self.rule == "train_autoencoder" and run.endswith(START) else self.rule

    def name(self, file: str) -> str:
        """As stamps name a file of the results folder."""
        return file.removeprefix(f"{self.results}/")

    def state_file(self, purpose: str) -> Path:
        return state_file(purpose, self.output)

    def write(self) -> str:
        """The file is named by its content, so that a dry run cannot change it under a running job."""
        text = self.model_dump_json()
        if not (file := STATE / f"jobs/{hashlib.sha256(text.encode()).hexdigest()[:16]}.json").exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return str(file)

    def mark_forced(self, is_forced: bool) -> None:
        """In a file, because a cluster's job does not see the user's command."""
        self.state_file("forced").unlink(missing_ok=True)
        if is_forced:
            write_text(self.state_file("forced"), "")

    def wanted(self, hashes: Hashes, stamps: Mapping[str, Stamp]) -> Stamp:
        """The stamp that the job would write now. `stamps` are those of the results folder, by output."""
        files = [file for role, each in self.inputs.items() if role != "built_first" for file in each]
        made = list(dict.fromkeys(name for file in files if (name := self.name(file)) != file))
        if self.rule == "report_page":  # it shows whatever has been built
            made = [self.name(file) for each in self.settings["shown"] for file in self._matching(each)]
        elif self.kind == "report":  # a table also describes the models and data behind its scores
            for name in made:
                made += [each for each in (stamps[name].inputs if name in stamps else ()) if each not in made]
        return Stamp(
            rule=self.rule,
            settings=self.settings,
            inputs={name: hashes.of_input(self.results, name) for name in made},
            own_files={file: hashes.of(file) for file in files if self.name(file) == file},
            outputs={self.name(file): hashes.of(file) for file in self.outputs},
            computation=computation(self.rule, self.kind),
            code="",
            version="",
            results=self.results,
            log=self.name(self.log),
            finished="",
            seconds=None,
        )

    def _matching(self, pattern: str) -> list[str]:
        return [f"{self.results}/{name}" for name in sorted(glob.glob(pattern, root_dir=self.results))]  # noqa: PTH207

    def why_stale(self, stamp: Stamp, wanted: Stamp) -> str | None:
        """None if the outputs on disk are those that the job would make."""
        for name, content in wanted.outputs.items():
            if content is None or stamp.outputs.get(name) != content:
                return f"{name} is {'not the file that was stamped' if content else 'missing'}"
        return self.difference(stamp, wanted)

    def difference(self, stamp: Stamp, wanted: Stamp) -> str | None:
        """How the key in `stamp` differs from the wanted one. A model's inputs may have any name."""
        if key := next(changed_keys(_portable(stamp), _portable(wanted), self.at_default), None):
            return f"{key.removeprefix('settings.').lstrip('_')} has changed"
        for then, now in ((stamp.inputs, wanted.inputs), (stamp.own_files, wanted.own_files)):
            if list(then.values()) != list(now.values()):
                changed = (name for name, content in now.items() if then.get(name, content) != content)
                return f"{next(changed, 'the list of its inputs')} has changed"
        if self.kind != "train" and list(stamp.inputs) != list(wanted.inputs):
            return "the list of its inputs has changed"
        return "its code has changed" if stamp.computation != wanted.computation else None

    def stored(self, wanted: Stamp, hashes: Hashes) -> store.Entry | None:
        """The latest whole entry of the store that has the wanted key."""
        entries = store.entries(Path(self.results), self.namesakes)
        found = [each for each in entries if each.stamp and each.stamp.rule == self.rule]
        found.sort(key=lambda each: each.stamp.finished if each.stamp else "", reverse=True)
        fitting = (each for each in found if each.stamp and not self.difference(each.stamp, wanted))
        return next((each for each in fitting if each.is_whole(hashes)), None)


def state_file(purpose: str, output: str) -> Path:
    """In a folder of its own, because Snakemake misses a file that appears in one that it has listed."""
    return STATE / purpose / output.lstrip("/").replace("../", "__/") / "job"


def _portable(stamp: Stamp) -> Any:
    """The settings, with the files that they name taken out of a results folder that may have moved."""
    folder = json.dumps(f"{stamp.results}/")[:-1]
    return json.loads(json.dumps(stamp.settings).replace(folder, '"'))


def without_whereabouts(stamp: Stamp) -> Stamp:
    """For a model's folder, which people pass on."""
    return stamp.model_copy(update={"settings": _portable(stamp), "results": "<results>"})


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


def keys_at_default(value: Any, key: str = "") -> Iterator[str]:
    fields = type(value).model_fields if isinstance(value, BaseModel) else {}
    parts: Any = dict(value).items() if isinstance(value, BaseModel | dict) else ()
    for name, part in enumerate(value) if isinstance(value, list) else parts:
        inner = f"{key}.{name}".lstrip(".")
        if name in fields and part == fields[name].get_default(call_default_factory=True):
            yield inner
        yield from keys_at_default(part, inner)


def unlinked(file: str) -> str:
    """The user's own file, if `Paths.own` gave a link for it."""
    return str(Path(file).readlink()) if Path(file).parent == LINKS else file
