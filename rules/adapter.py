"""Hands the library's plan to Snakemake. Whatever relies on Snakemake's insides is in `Insides`."""

import atexit
import logging
import os
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.io import ancient, touch
from snakemake.logging import logger

from latentext.errors import plain_errors
from latentext.experiment.config import Config
from latentext.experiment.early_checks import check_early
from latentext.experiment.jobs.job import STATE, inside
from latentext.experiment.jobs.owners import take_over_from_dead_runs
from latentext.experiment.overlays import read_layers
from latentext.experiment.plan import STEPS, Node, Plan
from latentext.experiment.plans.report import groups
from latentext.experiment.steps import Kind, Project, Step
from latentext.runtime.cores import usable_cores
from latentext.runtime.gpus import visible_gpus

RESUME = "Stopped. The same command goes on from here."


class Insides:
    """What a Snakefile has no documented way to ask or say. tests/workflow/test_adapter.py tries each."""

    LOCKS = Path(".snakemake/locks")
    # Stamps have replaced its records, and a model's file appears while its token is being made.
    UNHELPFUL = ("provenance/metadata so that", "of rule trained_file were not present")

    def __init__(self, workflow: Any) -> None:
        self.workflow, self.is_main = workflow, workflow.is_main_process
        self.is_cluster = workflow.resource_settings.nodes is not None
        self.overlays = tuple(  # dvc.yaml names config.yaml itself when it tracks no preset
            file
            for file in map(Path, workflow.overwrite_configfiles or ())
            if file.resolve() != Path(workflow.basedir, "config.yaml").resolve()
        )
        self.typed_config = workflow.config_settings.config
        logger.addFilter(self._is_helpful)

    def take_command(self) -> tuple[frozenset[str], set[str]]:
        """The command's targets, and what it forces. They are known only once the Snakefile has been read."""
        wishes = self.workflow.dag_settings
        wishes.rerun_triggers = frozenset()
        targets, forced = (
            frozenset(map(os.path.normpath, each)) for each in (wishes.targets, wishes.forcerun)
        )
        return targets, {*forced, *(STEPS if wishes.forceall else targets if wishes.forcetargets else ())}

    def _is_helpful(self, record: logging.LogRecord) -> bool:
        return not any(text in str(record.msg) for text in self.UNHELPFUL)

    def run_in_any_case(self, output: str) -> None:
        self.workflow.dag.forcefiles.add(output)

    def limit(self, resource: str, total: int) -> None:
        self.workflow.register_resource(resource, total)

    def lift_default_rate_limit(self) -> None:
        """It starts a timer that never ends with every finished job, and these compete with the jobs."""
        settings = self.workflow.scheduling_settings
        limit = settings and settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            settings.max_jobs_per_timespan = None


class Declaration(NamedTuple):
    """A rule's directives. The functions take its wildcards."""

    name: str
    inputs: Callable[[Any], list[str]]
    outputs: list[str]
    log: str
    constraints: dict[str, str]
    job: Callable[[Any], str]
    threads: Callable[[Any], int]
    resources: dict[str, Callable[[Any], int]]
    priority: Callable[[Any], int]
    is_local: bool


class Adapter:
    @plain_errors()
    def __init__(self, workflow: Any, values: dict[str, Any], home: str) -> None:
        """`values` is Snakemake's `config`, which is filled for a user's own rules."""
        insides, folder = Insides(workflow), Path(workflow.basedir)
        values.update(
            layers := read_layers([folder / "config.yaml", *insides.overlays], insides.typed_config)
        )
        self.insides, self.home, self.config, self.start = insides, home, Config.parse(layers), time.time()
        self.project = Project(self.config, folder, insides.overlays)
        self.any_command = Plan(self.project)
        self.cores, self.interrupted = (
            usable_cores() if insides.is_main and not insides.is_cluster else None,
            False,
        )
        if not insides.is_main:  # inside a cluster's job, which has been judged already
            return
        check_early(self.any_command, sys.argv[1:])
        take_over_from_dead_runs(insides.LOCKS)
        atexit.register(self._finish)
        if self.cores:
            # Snakemake believes `--cores 8` on two cores, and the jobs would then fight over them.
            insides.limit("real_cores", self.cores)
            gpus = len(visible_gpus()) if self.config.device in ("auto", "cuda") else 0
            if at_once := self.config.parallel_models or gpus:
                insides.limit("models", max(at_once, self.config.processes))

    @cached_property
    def plan(self) -> Plan:
        """For this command. Only functions of wildcards and the handlers may ask for it."""
        targets, forced = self.insides.take_command()
        if self.cores:
            self.insides.lift_default_rate_limit()
        return Plan(replace(self.project, asked=targets), forced)

    def shell_prefix(self) -> str:
        """Jobs use this interpreter and this copy of the code, whatever the working directory."""
        environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": f"{self.home}{os.pathsep}{self.home}/lib",
            "PYTHONSAFEPATH": "1",
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            "THP_MEM_ALLOC_ENABLE": "1",  # huge pages for torch's large tensors
            "TOKENIZERS_PARALLELISM": "false",
        }
        exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in environment.items())
        # tee outlives a signal, so that a job can say that it has saved its state.
        prefix = (
            f"set -euo pipefail; export {exports}; tee() {{ trap '' INT TERM HUP; command tee \"$@\"; }}; "
        )
        return prefix.replace("{", "{{").replace("}", "}}")

    def declarations(self) -> Iterator[Declaration]:
        return map(self._declaration, STEPS.values())

    def _declaration(self, step: Step) -> Declaration:
        project = self.project

        def by_wildcards(answer: Callable[[Node], Any]) -> Callable[[Any], Any]:
            def function(wildcards: Any) -> Any:
                with plain_errors():
                    return answer(Node(step, tuple(wildcards[name] for name in step.wildcards)))

            return function

        def threads(node: Node) -> int:
            work = self.plan.work(node)
            wanted = self.config.threads * work.processes if step.runs_model or work.threaded else 1
            return min(wanted, self.cores or wanted)

        outputs = list(map(project.path, step.outputs.values()))
        resources = (
            {"models": by_wildcards(lambda node: self.plan.work(node).processes)} if step.runs_model else {}
        )
        return Declaration(
            name=step.name,
            inputs=by_wildcards(self._inputs),
            outputs=[touch(_token(outputs[0]))] if step.kind is Kind.TRAIN else outputs,
            log=project.path(f"logs/{step.log}.log"),
            constraints=self.any_command.patterns[step],
            job=by_wildcards(lambda node: self.plan.job(node).model_dump_json()),
            threads=by_wildcards(threads),
            resources=resources | ({"real_cores": by_wildcards(threads)} if self.cores else {}),
            priority=by_wildcards(lambda node: self.plan.work(node).priority or step.priority),
            is_local=step.kind in (Kind.FETCH, Kind.REPORT),
        )

    def _inputs(self, node: Node) -> list[str]:
        """Only what jobs make. The stamps watch the user's own files."""
        if not self.insides.is_main:
            return []
        if self.plan.reason(node):
            self.insides.run_in_any_case(self._as_declared(self.plan.job(node).output, node))
        return [self._as_input(file, maker) for file, maker in self.plan.needed_files(node).items()]

    def _as_declared(self, file: str, maker: Node) -> str:
        return _token(self.plan.job(maker).output) if maker.step.kind is Kind.TRAIN else file

    def _as_input(self, file: str, maker: Node) -> str:
        """The time of a file that is current says nothing."""
        declared = self._as_declared(file, maker)
        if self.plan.reason(maker):
            return declared
        if not Path(declared).exists():  # the token of a model that was trained elsewhere
            Path(declared).parent.mkdir(parents=True, exist_ok=True)
            Path(declared).touch()
        return ancient(declared)

    def trained_files(self) -> str:
        """A regular expression for them, as named from the results folder."""
        trainings = (step for step in STEPS.values() if step.kind is Kind.TRAIN)
        return "|".join(
            each for step in trainings for each in self.any_command.output_patterns(step, capture=False)
        )

    def token_of_trained_file(self, wildcards: Any) -> str:
        with plain_errors():
            maker = self.plan.maker(file := self.project.path(wildcards.file))
            assert maker
            return self._as_input(file, maker)

    @plain_errors()
    def groups(self) -> dict[str, list[str]]:
        return groups(self.project)

    @plain_errors()
    def started(self) -> None:
        self.plan.prepare()
        # Snakemake fails a job whose input is dated later than its output, as a file from elsewhere can be.
        for node in self.plan.judged:
            for file in map(Path, self.plan.job(node).outputs.values()):
                if file.exists() and file.stat().st_mtime > time.time():
                    file.touch()
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._note_interruption)

    def _note_interruption(self, *_: Any) -> None:
        self.interrupted = True
        raise KeyboardInterrupt

    def failed(self) -> None:
        """Other jobs go on after a failure, and their output buries its one line."""
        logs = sorted(Path(self.config.results_dir, "logs").rglob("*.log"))
        recent = (log.read_text("utf-8", "replace") for log in logs if log.stat().st_mtime >= self.start)
        for line in dict.fromkeys(line for text in recent for line in text.splitlines()):
            if line.startswith("error: "):
                print(line, file=sys.stderr)

    def _finish(self) -> None:
        if "plan" not in vars(self):  # no job was looked at
            return
        self.plan.hashes.remember()
        if self.interrupted:
            print(RESUME, file=sys.stderr)
        elif note := self.plan.note_on_other_code():
            print(note, file=sys.stderr)


def _token(output: str) -> str:
    return str(STATE / "trained" / inside(output))
