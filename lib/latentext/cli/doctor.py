"""The command that says, before hours are spent, whether a run can finish."""

import json

from typer import Exit

from latentext.cli.common import Json
from latentext.cli.working_directory import Overlays, Targets


def doctor(
    targets: Targets = None,
    configfile: Overlays = None,
    as_json: Json = False,
) -> None:
    """Check that a run has the device, memory, disk, datasets and models that it needs to finish."""
    from latentext.experiment.plan import Plan

    plan = Plan(targets or [], configfile or [])

    from latentext.experiment.doctor import examine  # imports torch, so a mistake in the config comes first

    findings = examine(plan)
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
