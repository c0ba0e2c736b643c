"""The slides' tables: alignment, lexical substitution, the sentence tasks and the ablation."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from latentext.data.catalog.registry import dataset
from latentext.data.store import how_to_supply
from latentext.report.published import published
from latentext.report.tables.layouts import Row
from latentext.report.tables.printed import write_scores
from latentext.report.tables.seeds import model_notes, over_seeds, title
from latentext.report.tables.writing import joined

Table = tuple[list[Row], str, list[str]]
"""Rows, caption and notes."""
CAPTIONS = {"senteval": "Transfer tasks", "sts": "Semantic textual similarity", "probing": "Probing"}
SEEDS = "Intervals are over test examples, averaged over seeds."


def _spread(name: str) -> list[str]:
    return [name, f"{name}_std", f"{name}_low", f"{name}_high"]


def _published(table: str, row: Row, keys: Sequence[str], column: str) -> float | None:
    """A null key in the published row stands for any value."""
    matching = (each for each in published(table) if all(each[key] in (None, row[key]) for key in keys))
    return next(matching, {}).get(column)


def _add_published(row: Row, name: str, value: float | None) -> None:
    row[f"published_{name}"] = value
    row["notes"] = row.pop("notes")  # they stay last


def write_word_table(path: Path, results: Sequence[Row], scale: str, not_run: Sequence[Row] = ()) -> None:
    """Each of `not_run` becomes an empty row, which says how to supply the dataset that it `needs`."""
    own = {"aer": _aer, "lexsub": _lexsub, "ablation": _ablation}
    rows, caption, notes = own.get(path.stem, partial(_sentence_tasks, path.stem))(results, scale)
    names: dict[str, list[str]] = {}
    for each in not_run:
        note = f"not run: {each['needs']} must be fetched by hand; {how_to_supply(dataset(each['needs']))}"
        known = each | {"direction": "forward", "cell_sources": [], "seeds": 0, "notes": note}
        rows = [*rows, {column: known.get(column) for column in rows[0]}]
        names.setdefault(note, []).append(title(each) + (f" on {each['pair']}" if each["pair"] else ""))
    notes = [*notes, *(f"{', '.join(models)}: {note}." for note, models in names.items())]
    write_scores(path, f"embedalign/{path.stem}", rows, caption, notes, scale)


def _aer(results: Sequence[Row], scale: str) -> Table:
    further = ["precision", "recall", "aer_control", "validation_aer", "test_pairs", "link_threshold"]
    rows = over_seeds(results, ("model", "variant", "pair", "direction"), _spread("aer") + further, scale)
    built_in = {each["pair"] for each in results if each["built_in"]}
    for row in rows:
        pair = row["pair"]
        comparable = pair in built_in and row["direction"] == "forward" and row["variant"] == pair
        _add_published(row, "aer", _published("aer", row, ("model", "pair"), "aer") if comparable else None)
    notes = [
        "Forward gives each target word at most one link. The control links each to the word at the same "
        "relative place. Count-based aligners also train on the gold pairs' text, never on their links; "
        "EmbedAlign's training text has no gold pairs added. " + SEEDS,
        *dict.fromkeys(
            f"{row['pair']}: scored on {row['test_pairs']:,} pairs of {row['data']}." for row in rows
        ),
        *model_notes(results),
    ]
    return rows, "Word alignment: error rate in percent.", notes


def _lexsub(results: Sequence[Row], scale: str) -> Table:
    keys = ("model", "variant", "ranking")
    rows = over_seeds(results, keys, [*_spread("gap"), "validation_gap", "items"], scale)
    random = rows[0]
    for row in rows:
        _add_published(row, "gap", _published("lexsub", row, keys, "gap") if results[0]["built_in"] else None)
        row["gap_control"] = random["gap"]
        if row is not random and row["gap"] is not None and row["gap_low"] <= random["gap_high"]:
            row["notes"] = joined(row["notes"], "DOES NOT CLEARLY BEAT A RANDOM RANKING")
    notes = [
        "A column for each way to rank the candidates. Entries of several words are left out. "
        "The control is a random ranking. " + SEEDS,
        f"{rows[0]['items']:,} items of {rows[0]['data']}.",
        *model_notes(results),
    ]
    return rows, "Lexical substitution: GAP in percent.", notes


def _sentence_tasks(table: str, results: Sequence[Row], scale: str) -> Table:
    columns = [*_spread("accuracy"), "accuracy_majority", "f1"] if table != "sts" else []
    if table != "probing":
        columns += [*_spread("spearman"), "spearman_shuffled", *_spread("pearson"), "pearson_weighted"]
    keys = ("model", "variant", "dataset", "protocol", *(["layer"] if table == "probing" else []))
    rows = over_seeds(results, keys, [*columns, "validation_loss"], scale)
    if table == "senteval":
        for row in rows:
            _add_published(row, "score", _published(table, row, ("model", "variant"), row["dataset"]))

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
    return rows, caption, notes


def _ablation(results: Sequence[Row], scale: str) -> Table:
    """`results` are both the alignment's and the substitution's."""
    keys = ("model", "variant")
    aligned = [each for each in results if "direction" in each]
    further = ["aer_control", "link_threshold", "validation_aer", "validation_loss", "validation_loss_std"]
    rows = over_seeds(aligned, keys, _spread("aer") + further, scale)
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
    return rows, f"Ablation on {rows[0]['variant']}.", notes
