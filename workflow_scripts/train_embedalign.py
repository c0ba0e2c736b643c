"""Train one EmbedAlign."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from latentext.align.embedalign.fit import Language, fit_embedalign
from latentext.align.embedalign.folder import write_embedalign
from latentext.align.settings import EmbedAlignSettings
from latentext.data.build.pairs import read_gold, read_splits
from latentext.report.tables.writing import write_csv
from latentext.storage.files import read_record
from latentext.training.cpu_tuning import flush_denormals
from latentext.training.devices import choose_device
from workflow_scripts.entry import run


def main(
    files: Annotated[list[Path], Argument(help="Each pair's pair.json, and its gold.json if it has one.")],
    settings: Annotated[str, Option()],
    history: Annotated[Path, Option()],
    translate: bool = True,
    seed: int = 0,
    device: str = "auto",
) -> None:
    flush_denormals()
    folder, pairs = history.parent, [file for file in files if file.name == "pair.json"]
    golds = {file.parent: read_gold(file).get("validation") for file in files if file.name == "gold.json"}
    languages = [Language(*read_splits(pair.parent), golds.get(pair.parent)) for pair in pairs]
    method, label = EmbedAlignSettings.model_validate_json(settings), f"{folder.parent.name}/{folder.name}"
    fitted = fit_embedalign(method, languages, translate, seed, choose_device(device), label)
    write_csv(history, fitted.history)
    write_embedalign(folder, fitted, {pair.parent.name: read_record(pair)["source"] for pair in pairs}, seed)
    print(
        f"{label}: {fitted.history[-1]['sentences']:,} pairs seen, {fitted.too_long:,} left out as too long"
    )


if __name__ == "__main__":
    run(main)
