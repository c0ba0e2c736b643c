"""Score an aligner on each of its pairs' gold links."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from latentext.align.counts.folder import restore_counts
from latentext.align.eflomal import eflomal_choices
from latentext.align.folder import ALIGNER_FILE, StoredCounts, about_embedalign, read_aligner
from latentext.align.links import Choices
from latentext.data.build.pairs import read_gold, whole_text
from latentext.data.readers.parallel import ParallelText
from latentext.evaluation.words.alignment import gold_pairs, score_choices
from latentext.storage.files import read_record, write_record
from workflow_scripts.entry import run as run_script


def main(
    model: Annotated[Path, Argument(help="An aligner.json, or for eflomal the pair.json.")],
    golds: list[Path],
    run: Annotated[str, Option()],
    directions: Annotated[str, Option()],
    scores: Annotated[Path, Option()],
    seed: int = 0,
    device: str = "auto",
) -> None:
    results = []
    for file in golds:
        gold = read_gold(file)
        choices, about = _choices(model, file, ParallelText.of(gold_pairs(gold)), device)
        wanted = json.loads('["forward"]' if choices.reverse is None else directions)
        record = read_record(file)
        place = {"pair": file.parent.name, "data": record["source"], "built_in": bool(record["dataset"])}
        results += [place | each for each in score_choices(choices, gold, wanted, seed)]
    write_record(scores, {"run": json.loads(run), "about": about, "results": results})


def _choices(model: Path, gold: Path, text: ParallelText, device: str) -> tuple[Choices, dict[str, Any]]:
    if model.name != ALIGNER_FILE:
        about = {
            "corpus": read_record(model)["source"],
            "recipe": "eflomal's defaults",
            "note": "samples without a seed",
        }
        return eflomal_choices(whole_text(model.parent, gold), len(text.source)), about
    folder, stored, arrays = read_aligner(model)
    if isinstance(stored, StoredCounts):
        counts = restore_counts(folder, stored, arrays)
        counts.device = device
        return counts.choose(text, "union"), {
            "corpus": stored.corpora[0],
            "recipe": stored.settings.describe(),
        }

    from latentext.align.embedalign.folder import restore_embedalign

    neural = restore_embedalign(folder, stored, arrays, "aer", device, gold.parent.name)
    chosen = (
        "validation AER"
        if "aer.embeddings.weight" in arrays
        else "the validation bound, for lack of validation links"
    )
    choices = neural.choose(text)
    return choices, about_embedalign([stored]) | {"note": f"checkpoint chosen by {chosen}"}


if __name__ == "__main__":
    run_script(main)
