"""The table of disentanglement scores."""

from collections.abc import Sequence
from pathlib import Path

from latentext.report.tables.models import model_columns, paper_order
from latentext.report.tables.printed import write_scores
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import joined
from latentext.storage.files import read_record

METHOD = (
    "From 0 to 1; higher is better. The control gives each sentence another's latent "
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
        rows.append(row | {"notes": joined(scale, undefined)})
    rows = sorted(over_repeats(rows, "corpus"), key=lambda row: (row["corpus"], paper_order(row)))
    count = max(row["sentences"] for row in rows)
    about = f"{count:,} sentences of {rows[0]['data']}; factors: {rows[0]['factors']}."
    caption = "Disentanglement of semantic roles, by training corpus."
    write_scores(path, "disentanglement", rows, caption, [METHOD, about], scale)
