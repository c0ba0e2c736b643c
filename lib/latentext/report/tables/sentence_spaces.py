"""Table 3, Table 4 and the transfer table, from the scoring jobs' records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from latentext.data.build.task_settings import Table
from latentext.data.store import DatasetFiles
from latentext.data.tasks import SPLITS, Task
from latentext.evaluation.spaces.rows import Row
from latentext.report.fidelity import ANOTHER_METHOD, Departure, scaled_down, short_name, with_departures
from latentext.report.published import published
from latentext.report.tables.models import is_ours, model_columns, run_title
from latentext.report.tables.printed import write_scores
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import joined
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record

CAPTIONS = {
    "table3": "Table 3: semantic textual similarity, by Spearman's correlation (x 100) of cosines.",
    "table4": "Table 4: probing accuracy in percent.",
    "transfer": "Transfer tasks: accuracy in percent, and Spearman's correlation (x 100) for scored pairs.",
}
METHODS = {
    "table3": "Spearman is over all pairs of a set, and Weighted is the mean of its subsets by their size. "
    "The control gives each pair another's second sentence.",
    "table4": "The control is the majority class. The published values are for all of SentEval's own data.",
    "transfer": "The control is the majority class, or shuffled pairs. Scored pairs have one protocol: a "
    "trained softmax for SICK-R, else the cosine.",
}
BASELINE_ENCODERS = {"bert": "bert-base-uncased", "bert-large": "bert-large-uncased"}
"""By what precedes the last hyphen of a row's name."""
_ENDINGS = ("", "_low", "_high", "_draws")
_SPEARMAN = [name + end for name in ("spearman", "spearman_weighted") for end in (*_ENDINGS, "_shuffled")]
_ACCURACY = [*(f"accuracy{end}" for end in _ENDINGS), "accuracy_majority", "validation_accuracy"]
SCORE_COLUMNS = {
    "table3": [*_SPEARMAN, "pearson", "pearson_weighted"],
    "table4": _ACCURACY,
    "transfer": [*_ACCURACY, "f1", *_SPEARMAN, "pearson", "pearson_weighted", "validation_pearson", "mse"],
}
ABOUT = (
    "name",
    "beta",
    "corpus",
    "encoder",
    "recipe",
    "decoder",
    "sentences_seen",
    "training_data",
    "cell_sources",
    "fidelity",
    "differences",
)
# A row's `model`, and its names in published.yaml: concatenated, then weighted.
PUBLISHED_AS = {
    "glove": ("glove-mean", None),
    "bert-mean": ("bert-mean", "bert-base"),
    "bert-flow": (None, "bert-base-flow"),
    "bert-large-mean": (None, "bert-large"),
    "bert-large-flow": (None, "bert-large-flow"),
    "fasttext": ("bov-fasttext", None),
}


class Entry(NamedTuple):
    """One encoder, or the majority class."""

    title: str
    about: dict[str, Any]
    note: str | None
    scores: dict[str, list[dict[str, Any]]]


def write_space_table(
    path: Path,
    table: Table,
    tasks: Sequence[Task],
    scores: Sequence[Path],
    order: Sequence[str],
    scale: str,
    of_tasks: Sequence[Departure] = (),
    of_corpus: Sequence[Departure] = (),
) -> None:
    """`scores` are the jobs' records, and `order` names the rows.

    `of_tasks` are departures of all rows, and `of_corpus` of those that were trained here.
    """
    records = [read_record(each) for each in scores]
    by_name = {
        found["row"]["name"]: _entry(found, file, Path(record.get("folder", file.parent)))
        for file, record in zip(scores, records, strict=True)
        for found in record["rows"]
    }
    entries, majority = [by_name[name] for name in order], records[0]["majority"]
    classifiers = records[0]["classifiers"]
    protocols = ["cosine"] if table == "table3" else classifiers["protocols"]
    if majority:
        about = {"model": "majority", "name": "majority"}
        entries.append(
            Entry("Majority class", about, None, {name: [each] for name, each in majority.items()})
        )

    rows, remarks = [], dict[tuple[str, str], list[str]]()
    for entry in entries:
        own_protocols = ["majority"] if entry.about["model"] == "majority" else protocols
        for task, result in _results(entry, tasks, own_protocols):
            row = _row(table, entry, task, result, majority.get(task.name))
            row = with_departures(row, [*of_tasks, *(of_corpus if row["corpus"] else ())])
            rows.append(row | {"notes": joined(scale, entry.note, *task.notes, *result["notes"])})
            for note in result["notes"]:
                remarks.setdefault((task.name, note), []).append(entry.title)
    rows = over_repeats(rows, "dataset", "protocol")
    notes = [METHODS[table]]
    if "mlp" in protocols:
        notes.append(f"MLP: hidden sizes {classifiers['hidden_sizes']}, dropout {classifiers['dropouts']}.")
    notes += _task_notes(tasks, remarks, {each.title for each in by_name.values()}) + _entry_notes(entries)
    write_scores(path, table, rows, CAPTIONS[table], notes, scale)


def _entry(found: dict[str, Any], record: Path, written_in: Path) -> Entry:
    def moved(name: str) -> Path:
        """The results folder may have been renamed since the scoring."""
        then, now = written_in.parent.parent, record.parent.parent.parent
        return now / Path(name).relative_to(then) if Path(name).is_relative_to(then) else Path(name)

    row = Row.model_validate(found["row"])
    about: dict[str, Any] = {"model": row.name, "cell_sources": [str(record)]}
    title, file = row.name, moved(row.source.file)
    if row.autoencoder:
        trained = model_columns(moved(row.autoencoder).parent)
        about = trained | about
        if not row.is_baseline:
            about["model"], title = trained["model"], run_title(trained)
    elif row.source.kind == "own":
        about |= {"encoder": file.name, "recipe": "your own code"}
        about = with_departures(about, [Departure(ANOTHER_METHOD, f"{row.name} is {file.name}")])
    elif row.source.kind.startswith("vector"):
        name = DatasetFiles.read(file).source if row.source.kind == "vector-dataset" else file.name
        about |= {"encoder": row.stand_in or name, "recipe": "mean of word vectors"}
        if row.stand_in or row.source.kind == "vector-file":
            about = with_departures(about, [Departure(ANOTHER_METHOD, f"{row.name} is {about['encoder']}")])
    else:
        recipe = f"{row.pooling} pooling of the last layer" if row.pooling else "its own pooling"
        about |= {"encoder": Backbone.read(file).name, "recipe": recipe}
        name, wanted = short_name(about["encoder"]), BASELINE_ENCODERS.get(row.name.rpartition("-")[0])
        about = with_departures(
            about, scaled_down(encoder=wanted not in (None, name) and f"{row.name} is {name}")
        )
    if row.flow:
        about["recipe"] += (
            f"; flow of {row.flow.blocks} blocks fitted to each task's sentences, without labels"
        )
    return Entry(title, about | {"name": row.name}, row.note, found["scores"])


def _results(
    entry: Entry, tasks: Sequence[Task], protocols: list[str]
) -> Iterator[tuple[Task, dict[str, Any]]]:
    """A task that was not run has an empty result for each protocol."""
    for task in tasks:
        if task.splits and task.name not in entry.scores:
            continue  # scored pairs have no majority class
        for result in entry.scores.get(task.name, [{"protocol": "", "values": {}, "notes": []}]):
            unnamed = protocols if task.kind == "classification" else protocols[:1]
            for protocol in [result["protocol"]] if result["protocol"] else unnamed:
                yield task, result | {"protocol": protocol}


def _row(
    table: Table, entry: Entry, task: Task, result: dict[str, Any], majority: dict[str, Any] | None
) -> dict[str, Any]:
    values = result["values"] | {"accuracy_majority": majority and majority["values"]["accuracy"]}
    row = {"model": entry.about["model"], "dataset": task.name, "protocol": result["protocol"]}
    row |= {key: entry.about.get(key) for key in ABOUT} | {
        key: values.get(key) for key in SCORE_COLUMNS[table]
    }
    splits = ("test",) if table == "table3" else SPLITS
    row |= {f"{split}_examples": len(task.splits.get(split, [])) or None for split in splits}
    return row | _published(table, row) | {"data": task.source}


def _published(table: Table, row: dict[str, Any]) -> dict[str, float | None]:
    def value(model: str | None) -> float | None:
        beta = row["beta"] if model in ("llamavae", "optimus") else None
        paper = {(each["model"], each["beta"]): each for each in published(table)}
        cell = paper.get((model, beta), {}).get(row["dataset"].lower().replace("-", ""))
        return cell if isinstance(cell, float) and not is_ours(row) else None

    concatenated, weighted = PUBLISHED_AS.get(row["model"], (row["model"], None))
    if table == "table3":
        return {"published_spearman": value(concatenated), "published_spearman_weighted": value(weighted)}
    if table == "table4":
        return {"published_accuracy": value(concatenated) if row["protocol"] == "mlp" else None}
    return {}


def _task_notes(
    tasks: Sequence[Task], remarks: dict[tuple[str, str], list[str]], titles: set[str]
) -> list[str]:
    """One line for each task. A remark names the models that it concerns, unless it concerns all."""
    lines = []
    for task in tasks:
        parts = [task.source, *task.notes]
        for (name, note), who in remarks.items():
            if name == task.name:
                parts.append(note if titles <= set(who) else f"{note} ({'; '.join(dict.fromkeys(who))})")
        lines.append(f"{task.name}: {'; '.join(parts)}.")
    return lines


def _entry_notes(entries: Sequence[Entry]) -> list[str]:
    lines = []
    for title, about, note, _ in entries:
        if "encoder" in about:
            trained = about.get("corpus") and f"trained on {about['corpus']}"
            lines.append(f"{title}: {joined(about['encoder'], trained, about['recipe'], note)}.")
    return lines
