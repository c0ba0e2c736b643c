"""Table 6: interpolation smoothness."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from latentext.metrics.bootstrap import interval, mean_interval
from latentext.metrics.perplexity import perplexity
from latentext.report.tables.models import model_columns, paper_order, published_row
from latentext.report.tables.printed import write_scores
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import joined
from latentext.storage.files import read_record

METHOD = (
    "Smoothness is the Word Mover's Distance between a path's ends over the sum of its ten steps. A single "
    "jump scores a perfect 1, so read it with the distinct sentences among the eleven and the largest step's "
    "share. A path that never moves is undefined and left out of the means. The control keeps each path's "
    "ends, and takes as many distinct sentences as the path has from other paths. Steadiness is 1 if a path "
    "moves evenly from one end to the other, and 0 for one jump halfway."
)


def write_table6(path: Path, results: Path, scores: Sequence[Path], scale: str, seed: int) -> None:
    rows, notes = [], [METHOD]
    for score_file in scores:
        corpus, record = score_file.parent.name, read_record(score_file)
        data = read_record(results / "corpora" / corpus / "corpus.json")
        found = []
        for name, run in record["runs"].items():
            row = model_columns(results / "models" / corpus / name) | _measured(run, seed)
            row |= {"distance": record["distance"], "data": data["source"]}
            row |= _perplexities(run["losses"], seed) | {"fluency_model": record["fluency_model"]}
            row["published_smoothness"] = published_row("table6", row, data["dataset"]).get("smoothness")
            found.append(row | {"notes": joined(scale, *_notes(row, run))})
        found = over_repeats(found)
        rows += sorted(found, key=paper_order)
        count = max(row["paths"] for row in found)
        for row in (row for row in found if row["paths"] < count):
            row["notes"] += f"; {count - row['paths']} pairs over max_tokens left out"
            notes.append(f"{corpus}, {row['name']}: only {row['paths']} pairs are within max_tokens.")
        notes.append(
            f"{corpus}: {count} {found[0]['interpolation']} paths; distance from {record['distance']}. "
            f"Perplexity: {record['fluency_model']}."
        )
    caption = "Table 6: interpolation smoothness between test sentences."
    write_scores(path, "table6", rows, caption, notes, scale)


def _measured(run: dict[str, Any], seed: int) -> dict[str, Any]:
    def defined(name: str, paths: str = "paths") -> list[float]:
        return [path[name] for path in run[paths] if path[name] is not None]

    names = ("smoothness", "distinct_sentences", "largest_step_share", "steadiness")
    values = {name: defined(name) for name in names}
    row: dict[str, Any] = {"interpolation": "spherical" if run["spherical"] else "linear"}
    row["paths"] = len(run["paths"])
    row["undefined_paths"] = len(run["paths"]) - len(values["smoothness"])
    values["smoothness_shuffled"] = defined("smoothness", "control")
    values["smoothness_matched"] = defined("smoothness", "matched")
    pairs = (
        (own["smoothness"], other["smoothness"])
        for own, other in zip(run["paths"], run["matched"], strict=False)
    )
    values["matched_gain"] = [own - other for own, other in pairs if own is not None and other is not None]
    for name, each in values.items():
        row[name] = np.mean(each) if each else None
        row |= mean_interval(each, seed).columns(name)
    # Over all paths, the undefined among them, so that two models' resamples pair up.
    every = np.array([path["smoothness"] for path in run["paths"]], float)

    def defined_mean(rows: np.ndarray) -> float | None:
        return np.nanmean(every[rows]) if np.isfinite(every[rows]).any() else None

    return row | interval(defined_mean, len(every), seed).columns("smoothness")


def _perplexities(paths: list[dict[str, list[float]]], seed: int) -> dict[str, Any]:
    inner, ends = (
        np.array([path.get(f"{part}_losses", [0, 0]) for path in paths]) for part in ("inner", "end")
    )

    def ratio(rows: np.ndarray) -> float | None:
        above, below = perplexity(inner[rows]), perplexity(ends[rows])
        return above / below if above and below else None

    row = {"inner_perplexity": perplexity(inner), "end_perplexity": perplexity(ends)}
    row["perplexity_ratio"] = ratio(np.arange(len(paths)))
    return row | interval(ratio, len(paths), seed).columns("perplexity_ratio")


def _notes(row: dict[str, Any], run: dict[str, Any]) -> list[str]:
    notes = []
    if row["smoothness"] is None:
        notes.append("smoothness is undefined: no path moves")
    elif row["largest_step_share"] > 0.5:
        notes.append("one jump makes up most of a path, which inflates smoothness")
    if row["smoothness_shuffled"] is None:
        notes.append("the control is undefined: it needs two paths that differ")
    if run["cut_off"]:
        notes.append(f"{run['cut_off']} sentences cut off at max_tokens")
    return notes
