"""The command that says, before hours are spent, whether a run can finish."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from latentext.cli.common import Json


def doctor(
    targets: Annotated[list[str] | None, Argument(help="As for snakemake; by default the config's.")] = None,
    configfile: Annotated[list[Path] | None, Option(help="Laid over config.yaml. May be repeated.")] = None,
    as_json: Json = False,
) -> None:
    """Check that a run has the device, memory, disk, datasets and models that it needs to finish."""
    from latentext.experiment.forecast import read_plan

    plan = read_plan(targets or [], configfile or [])

    from latentext.experiment.doctor import examine  # imports torch, so a mistake in the config comes first

    findings = examine(plan, targets or [])
    problems = [each.subject for each in findings if each.verdict == "problem"]
    if as_json:
        print(json.dumps([each._asdict() for each in findings], ensure_ascii=False))
    else:
        print(*(f"{each.verdict:8} {each.subject}: {each.text}" for each in findings), sep="\n")
        print(
            f"The run cannot finish. Fix: {', '.join(problems)}."
            if problems
            else "Nothing was found to stop the run."
        )
    raise Exit(int(bool(problems)))
