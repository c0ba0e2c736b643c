"""The table of control: sentences moved towards attributes."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from latentext.report.tables.layouts import Row
from latentext.report.tables.models import model_columns, paper_order
from latentext.report.tables.printed import write_scores
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import write_csv, write_table
from latentext.storage.files import read_record

METHOD = (
    "Each sentence is moved to the attribute's other side. Accuracy is the share that the judge then puts "
    "there. G is the geometric mean of accuracy and BLEU. It rewards copying and ignores grammar, so read it "
    "with the perplexity. Unchanged is the share of sentences that came back as they were."
)
OTHERS = {
    "copy": "",
    "published": "published outputs, scored here; the system was trained with sentiment labels",
    "prompted": "an instruction-tuned model, shown examples of both sides, and not the attribute's name",
}
"""The methods that use none of our models, with their notes."""
COLUMNS = [
    "corpus",
    "attribute",
    "name",
    "method",
    "amount",
    "accuracy",
    "bleu",
    "g",
    "perplexity",
    "unchanged",
]


def write_control(
    path: Path, curve: Path, results: Path, scores: Sequence[Path], scale: str, split: str
) -> list[Row]:
    """Returns the rows of `curve`."""
    rows, notes = [], [METHOD]
    for file in scores:
        corpus, attribute, record = file.parent.parent.name, file.stem, read_record(file)
        place = {"corpus": corpus, "attribute": attribute}
        if not record["rows"]:
            notes.append(f"{corpus}, {attribute}: not run, because one side has no example or no sentence.")
            continue
        about = {key: record[key] for key in ("data", "examples", "judge", "bleu_against", "fluency_model")}
        found = [place | _row(each, results / "models" / corpus, scale) for each in record["rows"]]
        found = over_repeats(found, "method", "amount", "curve")
        found.sort(key=lambda row: paper_order(row) if row["model"] else (-1,))
        writers = {"edit": record["writer"]}
        rows += [row | about | {"split": split, "writer": writers.get(row["method"])} for row in found]
        notes.append(
            f"{corpus}, {attribute}: {found[0]['sentences']:,} {split} sentences and {record['examples']:,} "
            f"examples of {record['data']}, judged by {record['judge']}. BLEU is against "
            f"{record['bleu_against']}. Perplexity: {record['fluency_model']}."
            + f" `edit` drafts with {record['writer']}."
            * bool(record["writer"])
        )
    whole, by_amount = (
        [{key: value for key, value in row.items() if key != "curve"} for row in rows if row["curve"] == part]
        for part in (False, True)
    )
    caption = "Control: moving sentences towards an attribute."
    if whole:
        write_scores(path, "control", whole, caption, notes, scale)
    else:
        write_table(path, empty := pd.DataFrame(columns=COLUMNS), empty, caption, notes[1:], scale=scale)
    write_csv(curve, by_amount or pd.DataFrame(columns=COLUMNS))
    return by_amount


def _row(scored: Row, models: Path, scale: str) -> Row:
    if scored["method"] in OTHERS:
        return {"model": None, **scored, "notes": OTHERS[scored["method"]]}
    return {"model": None, **scored, **model_columns(models / scored["name"]), "notes": scale}
