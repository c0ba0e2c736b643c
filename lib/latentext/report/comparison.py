"""What differs between two results folders."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.report.lineage import sources
from latentext.report.tables.layouts import LAYOUTS, Row
from latentext.report.tables.reading import Tables, difference, score_columns
from latentext.storage.files import read_record
from latentext.storage.stamps import Stamp, stamps_in

# They follow from other columns, or name the results folder.
_NOT_COMPARED = ("_low", "_high", "_draws", "_by_seed", "notes", "cell_sources")


def setting_changes(first: Path, second: Path) -> list[tuple[str, Any, Any]] | None:
    """In the settings, the code, the data and the pretrained models. None unless both folders say them.

    Stamps record each job's real settings. For a folder without stamps, its report's config is used.
    """
    folders, reports = (first, second), [folder / "provenance.json" for folder in (first, second)]
    one, other = ({stamp.output: stamp for stamp in stamps_in(each)} for each in folders)
    if one and other:
        shared = [name for name in one if name in other]
        found = [
            _stamped(folder, stamps, shared) for folder, stamps in zip(folders, (one, other), strict=True)
        ]
    elif all(file.is_file() for file in reports):
        found = list(map(_reported, reports))
    else:
        return None
    a, b = (dict(_flat(each)) for each in found)
    return [(key, a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)]


def _stamped(results: Path, stamps: dict[str, Stamp], shared: list[str]) -> dict[str, Any]:
    """The settings of the jobs that both folders have. The seed and the scale come once."""
    facts: dict[str, Any] = {"checksum of": {}, "revision of": {}}
    for name in shared:
        stamp = stamps[name]
        settings = {key: value for key, value in stamp.settings.items() if key[0] != "_" and key != "config"}
        for key in ("seed", "scale"):
            if key in settings and "-seed" not in name:
                facts.setdefault(key, settings[key])
            settings.pop(key, None)
        settings.get("group", {}).pop("rows", None)  # they name files by the results folder's path
        facts[str(Path(name).parent if name.startswith(("models/", "flows/")) else name)] = (
            settings.pop("settings", {}) | settings
        )
    for stamp in stamps.values():
        if stamp.rule != "report_page":
            taken = sources(results, stamp)
            facts["checksum of"] |= taken["data"]
            facts["revision of"] |= taken["backbones"]
    return facts | {"version": ", ".join(sorted({stamp.version for stamp in stamps.values()}))}


def _reported(file: Path) -> dict[str, Any]:
    provenance = read_record(file)
    if not provenance.keys() >= {"jobs", "config", "version"}:
        raise LatentextError(f"{file} is not a report's provenance; delete it and build the report again")
    jobs = provenance["jobs"].values()
    return {key: value for key, value in provenance["config"].items() if key != "results_dir"} | {
        "version": provenance["version"],
        "checksum of": {name: each for job in jobs for name, each in job["data"].items()},
        "revision of": {name: each for job in jobs for name, each in job["backbones"].items()},
    }


def _flat(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}{' ' if key.endswith(' of') else '.'}")
        else:
            yield f"{prefix}{key}", value


def cell_changes(first: Tables, second: Tables) -> Iterator[Row]:
    """A table, a row or a cell for each difference. `change` says which kind it is."""
    for name in (name for name in LAYOUTS if name in first or name in second):
        layout = LAYOUTS[name]
        if name not in first or name not in second:
            yield {"table": name, "change": f"only in {'A' if name in first else 'B'}"}
        elif not layout.scores:
            if first[name]["body"] != second[name]["body"]:
                yield {"table": name, "change": "differs; it has no scores"}
        else:
            one, other = ({layout.key(row): row for row in each[name]["rows"]} for each in (first, second))
            for key in one | other:
                place = {"table": name, "row": "/".join(dict.fromkeys(filter(None, key)))}
                if key in one and key in other:
                    yield from (place | each for each in _row_changes(name, one[key], other[key]))
                else:
                    yield place | {"change": f"only in {'A' if key in one else 'B'}"}


def _row_changes(table: str, one: Row, other: Row) -> Iterator[Row]:
    scores = score_columns(table, one | other)
    rest = [column for column in one | other if column not in scores and not column.endswith(_NOT_COMPARED)]
    for column in (*rest, *scores):
        found = {"column": column, "a": one.get(column), "b": other.get(column)}
        if found["a"] == found["b"]:
            continue
        if column in rest or None in found.values():
            measured = isinstance(found["a"], float) and isinstance(found["b"], float)
            yield found | {"change": "other figure" if measured else "changed"}
            continue
        move = difference(other, column, one, column)
        low, high = move.bounds()
        if low != low:
            yield found | {"difference": move.size, "change": "no interval"}
        else:
            change = "beyond noise" if move.sign() else "within noise"
            yield found | {"difference": move.size, "low": low, "high": high, "change": change}
