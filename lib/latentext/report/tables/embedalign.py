"""The slides' tables: alignment, lexical substitution, the sentence tasks and the ablation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from latentext.data.catalog.registry import dataset
from latentext.data.store import how_to_supply
from latentext.report.published import published
from latentext.report.tables.seeds import Row, model_notes, over_seeds, title
from latentext.report.tables.twins import write_scores
from latentext.report.tables.writing import with_scale

SEEDS = "Intervals are over test examples, averaged over seeds."


def _spread(name: str) -> list[str]:
    return [name, f"{name}_std", f"{name}_low", f"{name}_high"]


def _published(table: str, row: Row, keys: Sequence[str], column: str) -> Any:
    """A null key in the published row stands for any value."""
    matching = (each for each in published(table) if all(each[key] in (None, row[key]) for key in keys))
    return next(matching, {}).get(column)


def _with_published(row: Row, name: str, value: Any) -> Row:
    return {key: each for key, each in row.items() if key != "notes"} | {
        f"published_{name}": value,
        "notes": row["notes"],
    }


def _write(path: Path, rows: list[Row], caption: str, notes: list[str], not_run: Sequence[Row]) -> None:
    """Each of `not_run` becomes an empty row, which says how to supply the dataset that it `needs`."""
    names: dict[str, list[str]] = {}
    for each in not_run:
        note = f"not run: {each['needs']} must be fetched by hand; {how_to_supply(dataset(each['needs']))}"
        known = each | {"direction": "forward", "cell_sources": [], "seeds": 0, "notes": note}
        rows = [*rows, {column: known.get(column) for column in rows[0]}]
        names.setdefault(note, []).append(title(each) + (f" on {each['pair']}" if each["pair"] else ""))
    notes = [*notes, *(f"{', '.join(models)}: {note}." for note, models in names.items())]
    write_scores(path, f"embedalign/{path.stem}", rows, caption, notes)


def write_aer(path: Path, results: Sequence[Row], scale: str, not_run: Sequence[Row] = ()) -> None:
    columns = [
        *_spread("aer"),
        "precision",
        "recall",
        "aer_control",
        "validation_aer",
        "test_pairs",
        "link_threshold",
    ]
    rows, built_in = [], {each["pair"] for each in results if each["built_in"]}
    for row in over_seeds(results, ("model", "variant", "pair", "direction"), columns, scale):
        comparable = (
            row["pair"] in built_in and row["direction"] == "forward" and row["variant"] == row["pair"]
        )
        rows.append(
            _with_published(
                row, "aer", _published("aer", row, ("model", "pair"), "aer") if comparable else None
            )
        )
    notes = [
        "Forward gives each target word at most one link. The control links each to the word at the same "
        "relative place. Count-based aligners also train on the gold pairs' text, never on their links; "
        "EmbedAlign's training text has no gold pairs added. " + SEEDS,
        *dict.fromkeys(
            f"{row['pair']}: scored on {row['test_pairs']:,} pairs of {row['data']}." for row in rows
        ),
        *model_notes(results),
    ]
    _write(path, rows, with_scale("Word alignment: error rate in percent.", scale), notes, not_run)


def write_lexsub(path: Path, results: Sequence[Row], scale: str, not_run: Sequence[Row] = ()) -> None:
    rows = over_seeds(
        results, ("model", "variant", "ranking"), [*_spread("gap"), "validation_gap", "items"], scale
    )
    rows = [
        _with_published(
            row,
            "gap",
            _published("lexsub", row, ("model", "variant", "ranking"), "gap")
            if results[0]["built_in"]
            else None,
        )
        for row in rows
    ]
    # The first row is the random one.
    rows = [row | {"gap_control": rows[0]["gap"]} for row in rows]
    weak = [row for row in rows[1:] if row["gap"] is not None and row["gap_low"] <= rows[0]["gap_high"]]
    for row in weak:
        row["notes"] = "; ".join(filter(None, [row["notes"], "DOES NOT CLEARLY BEAT A RANDOM RANKING"]))
    notes = [
        "A column for each way to rank the candidates. Entries of several words are left out. "
        "The control is a random ranking. " + SEEDS,
        f"{rows[0]['items']:,} items of {rows[0]['data']}.",
        *model_notes(results),
    ]
    _write(path, rows, with_scale("Lexical substitution: GAP in percent.", scale), notes, not_run)


CAPTIONS = {"senteval": "Transfer tasks", "sts": "Semantic textual similarity", "probing": "Probing"}


def write_sentence_tasks(path: Path, results: Sequence[Row], scale: str, not_run: Sequence[Row] = ()) -> None:
    table = path.stem
    columns = [*_spread("accuracy"), "accuracy_majority", "f1"] if table != "sts" else []
    columns += (
        [*_spread("spearman"), "spearman_shuffled", *_spread("pearson"), "pearson_weighted"]
        if table != "probing"
        else []
    )
    keys = ("model", "variant", "dataset", "protocol", *(["layer"] if table == "probing" else []))
    rows = over_seeds(results, keys, [*columns, "validation_loss"], scale)
    if table == "senteval":
        rows = [
            _with_published(row, "score", _published(table, row, ("model", "variant"), row["dataset"]))
            for row in rows
        ]

    whole = [row for row in rows if row.get("layer") is None]
    tasks = {each["dataset"]: [each["data"], *each.get("task_notes", [])] for each in results}
    protocols = ", ".join(dict.fromkeys(row["protocol"] for row in whole if row["protocol"]))
    notes = [
        f"A sentence's vector is the mean of its words' unless stated. Protocols: {protocols}. "
        f"The control is the majority class, or the first model on shuffled pairs. {SEEDS}",
        *(f"{name}: {'; '.join(parts)}." for name, parts in tasks.items()),
        *model_notes(results),
    ]
    caption = f"{CAPTIONS[table]}: accuracy in percent, and correlation (x 100) for scored pairs."
    _write(path, rows, with_scale(caption, scale), notes, not_run)


def write_ablation(path: Path, results: Sequence[Row], scale: str, not_run: Sequence[Row] = ()) -> None:
    """`results` are both the alignment's and the substitution's."""
    keys = ("model", "variant")
    aligned = [each for each in results if "direction" in each]
    rows = over_seeds(
        aligned,
        keys,
        [
            *_spread("aer"),
            "aer_control",
            "link_threshold",
            "validation_aer",
            "validation_loss",
            "validation_loss_std",
        ],
        scale,
    )
    gaps = over_seeds([each for each in results if each.get("ranking") == "kl"], keys, _spread("gap"), scale)
    rows = [
        {key: row[key] for key in keys} | {key: gap[key] for key in gap if key.startswith("gap")} | row
        for row, gap in zip(rows, gaps, strict=True)
    ]
    notes = [
        "Each row after the first changes one part, with any setting that goes with it. "
        f"Validation loss is the negative bound for each source word. {SEEDS}",
        *model_notes(aligned),
    ]
    _write(path, rows, with_scale(f"Ablation on {rows[0]['variant']}.", scale), notes, not_run)


WRITERS = {
    "aer": write_aer,
    "lexsub": write_lexsub,
    "ablation": write_ablation,
    **dict.fromkeys(CAPTIONS, write_sentence_tasks),
}
