"""The table of disentanglement scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from latentext.report.tables.models import by_model_and_corpus, model_columns, paper_order, with_control
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import with_scale, write_table
from latentext.storage.files import read_record

SHOWN = {
    "z-diff": "z_diff",
    "z-min-var": "z_min_var",
    "MIG": "mig",
    "Disentanglement": "disentanglement",
    "Completeness": "completeness",
    "Informativeness": "informativeness",
}
METHOD = (
    "From 0 to 1; higher is better. In brackets: the control, with each sentence given another's latent "
    "vector. There are no intervals, because resampling would put a sentence on both sides of "
    "the scores' own splits."
)


def write_disentanglement(path: Path, results: Path, scores: Sequence[Path], scale: str) -> None:
    """Each of `scores` is CORPUS/disentanglement/RUN.json."""
    rows = []
    for file in scores:
        record = read_record(file)
        del record["format_version"]
        undefined = "empty cells: too few sentences share a factor's value" if None in record.values() else ""
        row = model_columns(results / "models" / file.parent.parent.name / file.stem) | record
        rows.append(row | {"notes": "; ".join(filter(None, [scale, undefined]))})
    rows = sorted(over_repeats(rows, "corpus"), key=lambda row: (row["corpus"], paper_order(row)))
    count = max(row["sentences"] for row in rows)
    about = f"{count:,} sentences of {rows[0]['data']}; factors: {rows[0]['factors']}."
    caption = with_scale("Disentanglement of semantic roles, by training corpus.", scale)
    write_table(path, rows, by_model_and_corpus(rows, _cells), caption, [METHOD, about])


def _cells(row: dict[str, Any]) -> dict[str, str]:
    return {title: with_control(row, name) for title, name in SHOWN.items()}
