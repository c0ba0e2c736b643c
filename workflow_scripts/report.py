"""Write the report, the verdicts and the provenance."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.page import write_report
from workflow_scripts.entry import run


def main(
    results: Annotated[Path, Option()], config: Annotated[str, Option()], overlays: Annotated[str, Option()]
) -> None:
    write_report(results, json.loads(config), json.loads(overlays))


if __name__ == "__main__":
    run(main)
