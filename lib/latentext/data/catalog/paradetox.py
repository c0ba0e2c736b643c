"""ParaDetox: rude sentences, each with one to three polite rewrites."""

import csv
import io
import re

from latentext.data.catalog.github import github_files
from latentext.data.declaration import Dataset
from latentext.data.readers.lines import read_text
from latentext.data.store import DatasetFiles
from latentext.errors import LatentextError

_FILE = "paradetox.tsv"
_PLACE = "s-nlp/paradetox/d97b17d0813539cf05c74f9cdb5e66372704ca57/paradetox"
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")

PARADETOX = Dataset(
    name="paradetox",
    description="ParaDetox's rude sentences and polite rewrites",
    folder="paradetox",
    files=(_FILE,),
    licence="CC0",
    credit="Logacheva et al. (2022), whose crowd workers wrote the rewrites",
    sources=(github_files(_PLACE, "paradetox", [_FILE]),),
    homepage="https://github.com/s-nlp/paradetox",
)


def read_paradetox(files: DatasetFiles) -> list[list[str]]:
    """Each row's rude sentence, then its rewrites, all `tokenised`."""
    rows = csv.reader(io.StringIO(read_text(path := files.path(_FILE))), delimiter="\t")
    found = []
    for row in filter(None, rows):
        found.append(list(filter(None, map(tokenised, row))))
        if len(found[-1]) < 2:
            raise LatentextError(
                f"{path}, line {rows.line_num}: no sentence and rewrite; get a complete copy"
            )
    return found[1:]


def tokenised(text: str) -> str:
    """The rude side is published like this and the rewrites as typed, which would give the sides away."""
    return " ".join(re.findall(r"'(?:[stmd]|re|ve|ll)\b|\w+|\S", text.lower().translate(_STRAIGHT)))
