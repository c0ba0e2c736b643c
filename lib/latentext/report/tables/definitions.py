"""Tables 8 and 9, with their sample definitions."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from latentext.data.dictionary import SPLITS, Dictionary
from latentext.metrics.bootstrap import mean_interval, paired_p_value
from latentext.metrics.mover import mover_scores
from latentext.report.fidelity import ANOTHER_METHOD, Departure, with_departures
from latentext.report.published import published
from latentext.report.tables.layouts import Row
from latentext.report.tables.models import model_columns
from latentext.report.tables.printed import write_scores
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import joined, with_sentence, write_csv
from latentext.storage.files import read_record

Departures = Mapping[str, list[Departure]]
CAPTIONS = {
    "table8": "Table 8: definition modelling and reverse dictionary, Flow(tr).",
    "table9": "Table 9: definition modelling and reverse dictionary, Flow(all).",
}
ON_TEST = "TRAINED ON ITS TEST ITEMS, so it measures capacity and not generalisation"
METHOD = (
    "MoverScore is given on both scales in use, 1 − d and 1/(1 + d). Its control gives the same "
    "definitions to the wrong words. Chance rank is 0.5, and lower is better."
)
SCORES = ("inn_loss", "sense_bleu", "lemma_bleu", "moverscore", "moverscore_inverse", "mse", "cosine", "rank")
PUBLISHED = ("inn_loss", "sense_bleu", "moverscore", "mse", "cosine", "rank")
NO_BASELINES = Departure(ANOTHER_METHOD, "controls in place of the CODWOE baselines")
ORDER = ("flow", "ridge", "nearest-neighbour", "mean-vector", "shuffled-glosses", "constant-gloss")


def write_definition_table(
    path: Path, results: Path, scores: list[Path], scale: str, seed: int, departures: Departures
) -> None:
    """`path` is table8.csv or table9.csv. Each of `scores` is in a folder named after its dictionary."""
    table, rows, samples, notes = path.stem, [], [], [METHOD]
    warning = ON_TEST if table == "table9" else ""
    for file in scores:
        name, record = file.parent.name, read_record(file)
        dictionary = Dictionary.read(results / "dictionaries" / name / "dictionary.json")
        tested = [dictionary.entries[row] for row in dictionary.rows("test")]
        repeated = dictionary.repeated_in_training()
        overlap = f"{repeated:,} test items share a word or gloss with training" if repeated else ""
        for answers in sorted(record["answers"], key=lambda each: ORDER.index(each["method"])):
            labels = _labels(name, answers)
            row = labels | _origin(answers, results / "models" / record["corpus"], dictionary)
            row["fine_tuning_sentences"] = _fine_tuning(results, record["corpus"], name, row["name"])
            row |= _measured(answers["scores"], seed) | {"moverscore_encoder": record["distance"]}
            own = [file.parent / row["name"] / file.name] if row["name"] else []
            row["cell_sources"] = list(map(str, own or [results / "dictionaries" / name / "dictionary.json"]))
            row |= {"test_items": len(tested)} | _published(table, row)
            row = with_departures(row, departures[f"dictionary {name}"])
            if row["flow"]:
                row = with_departures(row, departures[f"flow {row['flow']}"] + departures["autoencoders"])
            else:
                row = with_departures(row, [NO_BASELINES])
            rows.append(row | {"notes": joined(scale, warning, overlap, *_notes(row, answers))})
            if answers["method"] in ORDER[:3]:
                samples += [
                    labels | {"id": entry.id, "word": entry.word, "gloss": entry.gloss, "definition": gloss}
                    for entry, gloss in zip(tested, answers["glosses"], strict=True)
                ]
        notes.append(with_sentence(_about(name, dictionary, record["distance"]), overlap))
    rows = over_repeats(rows, "dictionary", "model", "flow", "vectors")
    recipes = {row["flow"]: row["flow_recipe"] for row in rows if row["flow"]}
    notes += [f"Flow {name}: {recipe}." for name, recipe in recipes.items()]
    notes += dict.fromkeys(
        f"{row['name']}: encoder {row['encoder']}, decoder {row['decoder']}, trained on {row['corpus']} and "
        f"fine-tuned on {row['fine_tuning_sentences']:,} training glosses of {row['dictionary']}."
        for row in rows
        if row["name"]
    )
    write_csv(path.with_name(f"{table}-definitions.csv"), samples)
    write_scores(path, table, rows, with_sentence(CAPTIONS[table], warning), notes, scale)


def _labels(dictionary: str, answers: Row) -> Row:
    labels = {"dictionary": dictionary, "model": answers["method"], "name": answers.get("run")}
    if answers["method"] == "flow":
        labels["model"] = answers["kind"]
    return labels | {"flow": answers.get("flow"), "vectors": answers.get("vectors")}


def _origin(answers: Row, models: Path, dictionary: Dictionary) -> Row:
    model = model_columns(models / answers["run"]) if "run" in answers else {}
    columns = ("corpus", "beta", "encoder", "decoder", "recipe", "sentences_seen", "training_data")
    origin = {key: model.get(key) for key in (*columns, "fidelity", "differences")}
    origin["flow_recipe"] = "; ".join(answers["departures"]) or "as published" if "flow" in answers else None
    return origin | {
        "data": dictionary.source,
        "vector_source": dictionary.vector_sources.get(answers.get("vectors", "")),
    }


def _fine_tuning(results: Path, corpus: str, dictionary: str, run: str | None) -> int | None:
    if run is None:
        return None
    before, after = results / "models" / corpus / run, results / "flows" / dictionary / run
    return model_columns(after)["sentences_seen"] - model_columns(before)["sentences_seen"]


def _measured(scores: dict[str, list[float]], seed: int) -> Row:
    values = {name: np.array(each) for name, each in scores.items()}
    for suffix in ("", "_shuffled") if "distance" in scores else ():
        scales = mover_scores(values[f"distance{suffix}"])
        values[f"moverscore{suffix}"] = scales["one_minus_d"]
        values[f"moverscore_inverse{suffix}"] = scales["inverse_one_plus_d"]
    names = (*SCORES, "moverscore_shuffled", "moverscore_inverse_shuffled")
    row: Row = {name: values[name].mean() if name in values else None for name in names}
    row["moverscore_p"] = paired_p_value(
        values.get("moverscore", []), values.get("moverscore_shuffled", []), seed
    )
    for name in SCORES:
        row |= mean_interval(values.get(name, []), seed).columns(name)
    return row


def _published(table: str, row: Row) -> Row:
    """On CODWOE's English data only: the paper's flows beside ours, and its baselines beside the controls."""
    comparable = row["data"].startswith("CODWOE (en)")
    paper = {(each["model"], each["embedding"]): each for each in published(table) if comparable}
    found = paper.get((row["model"] if row["flow"] else "baseline", row["vectors"]), {})
    return {f"published_{key}": found.get(key) for key in PUBLISHED}


def _notes(row: Row, answers: Row) -> list[str]:
    notes = []
    if row["sense_bleu"] is None or row["rank"] is None:
        notes.append(f"this control gives no {'vectors' if row['rank'] is None else 'glosses'}")
    if row["inn_loss"] is None:
        notes.append("no INN loss: it predicts no latent vector")
    if row["sense_bleu"] is not None and row["lemma_bleu"] is None:
        notes.append("no lemma-BLEU: the items have no words")
    if row["flow"] and not (row["moverscore"] > row["moverscore_shuffled"] and row["moverscore_p"] < 0.05):
        notes.append("its definitions DO NOT YET BEAT the shuffled control")
    if answers.get("cut_off"):
        notes.append(f"{answers['cut_off']} definitions cut off at max_tokens")
    return notes


def _about(name: str, dictionary: Dictionary, encoder: str) -> str:
    sizes = Counter(entry.split for entry in dictionary.entries)
    parts = [", ".join(f"{sizes[split]:,} {split}" for split in SPLITS) + " items"]
    parts += [f"{kind}: {source}" for kind, source in dictionary.vector_sources.items()]
    parts += [f"{count:,} entries dropped as {reason}" for reason, count in dictionary.dropped.items()]
    return f"{name}: {dictionary.source}; {'; '.join(parts)}. MoverScore encoder: {encoder}."
