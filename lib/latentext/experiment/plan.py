"""Every job that a config can ask for, how they depend on each other, and which have to run."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from latentext.errors import LatentextError
from latentext.experiment.jobs import revisions, superseded
from latentext.experiment.jobs.first_release import adopted_stamp
from latentext.experiment.jobs.freshness import stamp_for, why_stale
from latentext.experiment.jobs.job import Job, flat_files
from latentext.experiment.jobs.running import HASHES, spare_history
from latentext.experiment.plans import (
    autoencoders,
    control,
    data,
    definitions,
    geometry,
    report,
    sentence_spaces,
    word_models,
    word_tables,
)
from latentext.experiment.steps import Kind, Project, Step, Work
from latentext.storage.backbone_records import local_side_files
from latentext.storage.stamps import Hashes, Stamp, stamp_path

_PLANS = (
    data,
    autoencoders,
    geometry,
    control,
    sentence_spaces,
    definitions,
    word_models,
    word_tables,
    report,
)
STEPS = {each.name: each for plan in _PLANS for each in vars(plan).values() if isinstance(each, Step)}
VOUCHED_FOR = (Kind.PREPARE, Kind.TRAIN)


class Node(NamedTuple):
    """A step with values for its wildcards."""

    step: Step
    values: tuple[str, ...]

    @property
    def wildcards(self) -> dict[str, str]:
        return dict(zip(self.step.wildcards, self.values, strict=True))


class Plan:
    """It judges the results as they are when it is first asked, so make a new one after jobs have run."""

    def __init__(self, project: Project, forced: Iterable[str] = ()) -> None:
        """`forced` names steps and files to make again whatever their stamps say."""
        self.project, self.forced, self.hashes = project, set(forced), Hashes(HASHES)
        self.judged: dict[Node, str | None] = {}
        """Each job looked at so far, with the reason why it has to run."""
        self.adopted: dict[Node, Stamp] = {}
        self.work, self.job, self.maker = cache(self._work), cache(self._job), cache(self._maker)

    @cached_property
    def patterns(self) -> dict[Step, dict[str, str]]:
        """For each step, a regular expression for each wildcard."""
        choices = cache(lambda of: of(self.project.config))
        return {
            step: {name: _one_of(choices(step.choices).get(name)) for name in step.wildcards}
            for step in STEPS.values()
        }

    def output_patterns(self, step: Step, capture: bool = True) -> list[str]:
        """Regular expressions for the step's outputs, as named from the results folder."""
        groups = {name: f"({'' if capture else '?:'}{each})" for name, each in self.patterns[step].items()}
        return [
            re.sub(r"\\\{(\w+)\\\}", lambda found: groups[found[1]], re.escape(output))
            for output in step.outputs.values()
        ]

    @cached_property
    def _outputs(self) -> list[tuple[re.Pattern[str], Step]]:
        return [(re.compile(each), step) for step in STEPS.values() for each in self.output_patterns(step)]

    def _maker(self, file: str) -> Node | None:
        name = file.removeprefix(self.project.path(""))
        for pattern, step in self._outputs if name != file else ():
            if found := pattern.fullmatch(name):
                return Node(step, found.groups())
        return None

    def _work(self, node: Node) -> Work:
        return node.step.work(self.project, **node.wildcards)

    def needed_files(self, node: Node) -> dict[str, Node]:
        """What other jobs have to make first."""
        work = self.work(node)
        files = [*flat_files(dict(work.inputs)), *work.waits_for]
        return {file: maker for file in files if (maker := self.maker(file))}

    def behind(self, nodes: Iterable[Node]) -> list[Node]:
        """These and all that they need, each after what it needs."""
        ordered: dict[Node, None] = {}

        def visit(node: Node) -> None:
            if node not in ordered:
                for earlier in self.needed_files(node).values():
                    visit(earlier)
                ordered[node] = None

        for node in nodes:
            visit(node)
        return list(ordered)

    def _job(self, node: Node) -> Job:
        project, config, step, work = self.project, self.project.config, node.step, self.work(node)
        outputs = dict(zip(step.outputs, project.files(step, **node.wildcards), strict=True))
        inputs = dict(work.inputs)
        if step.kind is Kind.REPORT and not work.shows:
            sources = self.behind([node])[:-1]
            inputs["_sources"] = [project.file(each.step, **each.wildcards) for each in sources]
        fetched = (each for each in self.needed_files(node).values() if each.step.script == "fetch_backbone")
        inputs["_backbone_files"] = [
            file for each in fetched for file in local_side_files(unquote(*each.values))
        ]
        code = revisions.code_digest(step.script, work.code, step.kind in VOUCHED_FOR)
        computation = revisions.computation(step.script, work.code) if step.kind in VOUCHED_FOR else code
        checkpoints = Path(config.checkpoints.dir, quote(next(iter(outputs.values())), safe="")[-200:])
        return Job(
            rule=step.name,
            script=step.script,
            results=config.results_dir,
            outputs=outputs,
            log=project.path(f"logs/{step.log}.log".format(**node.wildcards)),
            inputs=inputs,
            settings=to_jsonable_python(work.settings),
            at_default=list(_at_default(dict(work.settings))),
            options=to_jsonable_python(work.options),
            shows=work.shows,
            computation="" if step.kind is Kind.FETCH else computation,
            code=code,
            trains=step.kind is Kind.TRAIN,
            keeps_superseded=step.kind in (Kind.TRAIN, Kind.SCORE) or step.runs_model,
            checkpoints=str(checkpoints.expanduser()),
            checkpoint_seconds=config.checkpoints.seconds,
            curves=project.path(f"tensorboard/{step.log}".format(**node.wildcards))
            if config.live_curves
            else None,
            processes=work.processes,
            device=config.device if step.runs_model else None,
        )

    def stamp(self, node: Node) -> Stamp | None:
        job = self.job(node)
        stamp = self.adopted.get(node) or Stamp.read(job.stamp_file)
        if stamp is None and node.step.kind in (Kind.FETCH, *VOUCHED_FOR):
            earlier = [Stamp.read(self.job(each).stamp_file) for each in self.needed_files(node).values()]
            if stamp := adopted_stamp(job, earlier, self.hashes):
                self.adopted[node] = stamp
        return stamp

    def is_forced(self, node: Node) -> bool:
        return not self.forced.isdisjoint([node.step.name, *self.job(node).outputs.values()])

    def reason(self, node: Node) -> str | None:
        """Why a job has to be started; None if its outputs are current."""
        if node not in self.judged:
            job, waiting = self.job(node), self.needed_files(node).items()
            stale = [job.name(file) for file, earlier in waiting if self.reason(earlier)]
            own = why_stale(self.stamp(node), stamp_for(job, self.hashes), job.at_default)
            after = f"{stale[0]} may change" if stale else None
            self.judged[node] = "it is forced" if self.is_forced(node) else own or after
        return self.judged[node]

    def pending(self, targets: Iterable[str] = ()) -> list[Node]:
        """The jobs to start for these targets, or for the default one, each after those that it needs."""
        return [node for node in self.behind(self.nodes_of(targets)) if self.reason(node)]

    def nodes_of(self, targets: Iterable[str]) -> Iterator[Node]:
        groups = report.groups(self.project)
        for target in list(targets) or ["default"]:
            if target == "cache_backbones":  # it makes no result
                continue
            if target.endswith((".yaml", ".yml")):
                raise LatentextError(f"{target} is no target; put a --configfile before each overlay")
            if target in STEPS and not STEPS[target].wildcards:
                yield Node(STEPS[target], ())
                continue
            for file in groups.get("default" if target == "all" else target, [target]):
                if not (node := self.maker(os.path.normpath(file))):
                    raise LatentextError(f"no job makes '{file}'; docs/reproduce.md lists the targets")
                yield node

    def by_other_code(self) -> list[str]:
        """Among the jobs looked at, the models that are current although today's code did not train them."""
        kept = [node for node, reason in self.judged.items() if node.step.kind is Kind.TRAIN and not reason]
        stamps = ((self.job(node), self.stamp(node)) for node in kept)
        return [job.output for job, stamp in stamps if stamp and stamp.code != job.code]

    def note_on_other_code(self) -> str | None:
        if not (models := self.by_other_code()):
            return None
        more = f" and {len(models) - 1} more were" if models[1:] else " was"
        return f"note: {models[0]}{more} made by other code, which computes the same; --forcerun trains again"

    def prepare(self) -> None:
        """Before the first job starts, since Snakemake then deletes the outputs of all but trainings."""
        # Models that this run does not need are adopted too, while their inputs are still as they were.
        for step in (step for step in STEPS.values() if step.kind is Kind.TRAIN):
            pattern = re.sub(r"\{\w+\}", "*", next(iter(step.outputs.values())))
            for file in Path(self.project.config.results_dir).glob(pattern):
                name = file.relative_to(self.project.config.results_dir).as_posix()
                if not stamp_path(file).exists() and (node := self.maker(self.project.path(name))):
                    with suppress(
                        LatentextError
                    ):  # a fault in a part of the config that this run leaves alone
                        self.stamp(node)
        for node, stamp in self.adopted.items():
            stamp.write(self.job(node).stamp_file)
            spare_history(self.job(node))
        for node, reason in self.judged.items():
            job = self.job(node)
            if reason and not job.trains:
                superseded.keep(job, self.stamp(node), self.hashes)
            marker = job.state_file("forced")
            marker.unlink(missing_ok=True)
            if self.is_forced(node):
                marker.parent.mkdir(parents=True, exist_ok=True)
                marker.touch()


def _one_of(names: Iterable[str] | None) -> str:
    return "[^/]+" if names is None else "|".join(map(re.escape, sorted(names))) or "(?!)"


def _at_default(value: Any, key: str = "") -> Iterator[str]:
    fields = type(value).model_fields if isinstance(value, BaseModel) else {}
    parts = (
        enumerate(value)
        if isinstance(value, list)
        else dict(value).items()
        if isinstance(value, BaseModel | dict)
        else ()
    )
    for name, part in parts:
        inner = f"{key}.{name}".lstrip(".")
        if name in fields and part == fields[name].get_default(call_default_factory=True):
            yield inner
        yield from _at_default(part, inner)
