"""The command that compares two results folders."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from latentext.cli.common import Json, show


def compare(
    first: Annotated[Path, Argument(metavar="A", help="A results folder.")],
    second: Annotated[Path, Argument(metavar="B", help="Another.")],
    everything: Annotated[
        bool, Option("--all", help="Also list differences within noise, and in controls and other figures.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what differs between two results folders, and whether by more than noise."""
    from latentext.report.comparison import cell_changes, setting_changes
    from latentext.report.tables.reading import read_tables

    folders = first.expanduser(), second.expanduser()
    changes, settings = list(cell_changes(*map(read_tables, folders))), setting_changes(*folders)
    for key, one, other in settings or []:
        show(f"{key}: {one} -> {other}", as_json, setting=key, a=one, b=other)
    for change in changes:
        if everything or as_json or change["change"] not in ("within noise", "other figure"):
            show(_line(change), as_json, **change)
    if not as_json:
        counts = Counter(change["change"] for change in changes)
        scores = (
            f"{counts['beyond noise']} scores differ beyond noise and {counts['within noise']} within it."
        )
        print(scores if changes else "The tables are the same.")
        if counts["other figure"] and not everything:
            print(f"{counts['other figure']} controls and other figures differ; --all lists them.")
        if settings is None:
            print("Settings were not compared: one folder has no stamps; build its tables again.")


def _line(change: dict[str, Any]) -> str:
    place = " ".join(change[key] for key in ("table", "row", "column") if key in change)
    if "difference" in change:
        bounds = f" [{change['low']:+.3g}, {change['high']:+.3g}]" if "low" in change else ""
        move = f"{change['a']:.4g} -> {change['b']:.4g}, {change['difference']:+.3g}"
        return f"{place}: {move}{bounds}, {change['change']}"
    return (
        f"{place}: {change['a']} -> {change['b']}" if "column" in change else f"{place}: {change['change']}"
    )
