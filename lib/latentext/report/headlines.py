"""metrics.json: the tables' main scores, in the nested shape that `dvc metrics` compares."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

from latentext.storage.files import read_record, write_text

SCORES = [
    "sentences",
    "bleu1",
    "bleu4",
    "bleurt",
    "cosine",
    "loss",
    "kl",
    "spearman",
    "accuracy",
    "smoothness",
]
SCORES += ["mig", "moverscore", "rank", "aer", "gap", "g"]
NAMES = [
    "dictionary",
    "corpus",
    "model",
    "name",
    "variant",
    "pair",
    "flow",
    "vectors",
    "dataset",
    "direction",
]
NAMES += ["ranking", "protocol", "layer", "attribute", "method"]


def write_headlines(path: Path, tables: Sequence[Path]) -> None:
    found: dict[str, dict[str, dict[str, float]]] = {}
    for table in tables:
        with table.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        listed = read_record(table.with_suffix(".json"))["rows"]
        own = [title.removesuffix(" ↓") for row in listed for title in row.get("own_scores", ())]
        for row in rows:
            if "sentence" in row:
                break  # example sentences
            # Beside `variant` or `pair`, `corpus` is a description. Beside `name`, `model` may repeat it.
            if "variant" in row:
                row.pop("corpus", None)
            elif row.get("name", "").startswith(row.get("model", "")):
                row.pop("model", None)
            key = "/".join(dict.fromkeys(row[name] for name in NAMES if row.get(name)))
            if scores := {name: float(row[name]) for name in SCORES + own if row.get(name)}:
                found.setdefault(table.relative_to(path.parent).with_suffix("").as_posix(), {})[key] = scores
    write_text(path, json.dumps(found, ensure_ascii=False, indent=1) + "\n")
