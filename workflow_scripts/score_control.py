"""Score every model's moves towards one attribute, beside the copied input and other systems."""

from pathlib import Path
from typing import Any

from latentext.evaluation.control.judges import open_judge
from latentext.evaluation.control.scores import Scorer
from latentext.evaluation.control.settings import AttributeSettings
from latentext.evaluation.control.tasks import Task, first
from latentext.evaluation.geometry.path_scores import open_fluency
from latentext.storage.files import read_record, write_record


def main(
    task: Path,
    records: list[Path],
    rival: Path | None,
    classifier: Path | None,
    fluency: Path,
    scores: Path,
    settings: AttributeSettings,
    curve_sentences: int,
    seed: int = 0,
    device: str = "auto",
) -> None:
    read = Task.read(task)
    if not read.is_possible:
        write_record(scores, {"rows": []})
        return
    judge = open_judge(settings, read.examples, classifier, device)
    language_model, fluency_name = open_fluency(fluency, device)
    given = [
        ("the input", "copy", read.sources),
        *((name, "published", own) for name, own in read.systems.items()),
    ]
    if rival:
        given.append(((asked := read_record(rival))["name"], "prompted", asked["outputs"]))
    moves: list[dict[str, Any]] = [
        {
            "name": name,
            "method": method,
            "amount": None,
            "curve": bool(count),
            "outputs": first(outputs, count),
        }
        for count in (None, curve_sentences)
        for name, method, outputs in given
    ]
    steered = {file.stem: read_record(file) for file in records}
    moves += [{"name": name, **move} for name, record in steered.items() for move in record["moves"]]
    writer = next(filter(None, (record["writer"] for record in steered.values())), None)
    scorer = Scorer(read, judge, language_model, seed)
    rows = [move | scorer(outputs) for move in moves if (outputs := move.pop("outputs"))]
    against = "people's rewrites" if read.references else "the input"
    about = {"data": read.data, "examples": sum(map(len, read.examples)), "bleu_against": against}
    models = {"judge": judge.name, "fluency_model": fluency_name, "writer": writer}
    write_record(scores, about | models | {"rows": rows})
