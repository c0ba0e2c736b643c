"""Have an instruction-tuned model rewrite one attribute's test sentences."""

from pathlib import Path

from latentext.evaluation.control.rival import Rival
from latentext.evaluation.control.tasks import Task
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.storage.files import write_record
from latentext.storage.whereabouts import last_name


def main(model: Path, task: Path, record: Path, readable: Path, device: str = "auto") -> None:
    read, backbone, outputs = Task.read(task), Backbone.read(model), {}
    if read.is_possible:
        rival, examples = Rival(backbone, device), read.examples
        answers = [rival(read.sources[side], examples[side], examples[1 - side]) for side in (0, 1)]
        outputs["prompted"] = read.tokenised(answers)
    write_csv(readable, read.beside(outputs))
    write_record(record, {"name": last_name(backbone.name), "outputs": outputs.get("prompted")})
