"""Yelp review sentences. A file that ends in .0 is negative, and one in .1 positive."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from latentext.data.catalog.github import RAW, github_files
from latentext.data.declaration import Dataset, Download
from latentext.data.readers.lines import read_lines
from latentext.data.store import DatasetFiles

_SHEN = "shentianxiao/language-style-transfer/f078a9d342705ea62b04dd3ac5926d3467c2ac63/data/yelp"
_LUO = "luofuli/DualRL/f412d903de683cf00ca471a1e413f916911a811c"
_TRAINING_CHECKSUMS = (
    "405ef6d4bfbc8bb92c3c55b496f315069cb5edb49ed34a07b1206341b83c344b",
    "3509f6573411bbda2d5c071ed72ad276c12356c15c06205b8fdf74b217970c61",
)
_SPLITS = [f"{split}.{side}" for split in ("dev", "test") for side in "01"]
_REWRITES = [f"reference{number}.{side}" for number in range(4) for side in "01"]
_HELD_OUT = [*_SPLITS, *(f"references/{name}" for name in _REWRITES)]

YELP = Dataset(
    name="yelp",
    description="Yelp review sentences (Shen et al.'s development set, tested on Li et al.'s test set)",
    folder="yelp",
    files=("train.0*", "train.1*", *_HELD_OUT),
    licence="Yelp's dataset terms, for academic use",
    credit="Shen, Lei, Barzilay and Jaakkola (2017); Li, Jia, He and Liang (2018); Luo et al. (2019)",
    sources=(
        (
            *(
                Download(f"{RAW}/{_SHEN}/sentiment.dev.{side}", checksum, name=f"train.{side}")
                for side, checksum in enumerate(_TRAINING_CHECKSUMS)
            ),
            *github_files(f"{_LUO}/data/yelp", "yelp", _SPLITS),
            *(
                replace(download, into="references")
                for download in github_files(f"{_LUO}/references/yelp", "yelp/references", _REWRITES)
            ),
        ),
    ),
    homepage="https://github.com/luofuli/DualRL",
)

SYSTEMS = {
    "DualRL": "DualRL",
    "UnsuperMT_Zhang": "UnsuperMT",
    "TemplateBase_Li": "Template",
    "DeleteRetrieve_Li": "DeleteRetrieve",
    "Multidecoder_Fu": "Multi-decoder",
    "CrossAlignment_Shen": "Cross-alignment",
    "StyleEmbedding_Fu": "Style embedding",
}
"""Each one's folder, and its title."""
_OUTPUTS = [f"{name}/test.{side}.tsf" for name in SYSTEMS for side in "01"]

YELP_SYSTEMS = Dataset(
    name="yelp-systems",
    description="Seven published systems' rewrites of Yelp's test sentences",
    folder="yelp",
    files=tuple(f"systems/{name}" for name in _OUTPUTS),
    licence=YELP.licence,
    credit="Released by Luo et al. (2019), with those of Shen et al. (2017), Fu et al., Li et al. and Zhang "
    "et al. (2018)",
    sources=(
        tuple(
            replace(download, into=f"systems/{download.into}")
            for download in github_files(f"{_LUO}/outputs/yelp", "yelp/systems", _OUTPUTS)
        ),
    ),
    homepage=YELP.homepage,
)


def read_sides(files: DatasetFiles, name: str) -> list[list[str]]:
    """The lines for the negative sentences and for the positive. `name` has braces for the side."""
    return [[" ".join(line.split()) for line in _lines(files.path(name.format(side)))] for side in "01"]


def read_yelp(files: DatasetFiles, split: str) -> Iterator[str]:
    """The negative sentences, then the positive. Training has no repeat, and none that is held out."""
    if split != "train":
        yield from (line for side in "01" for line in _lines(files.path(f"{split}.{side}")))
        return
    held_out = {_letters(line) for name in _HELD_OUT for line in _lines(files.path(name))}
    for side in "01":
        seen = set(held_out)
        for line in _lines((files.paths(f"train.{side}.gz") or [files.path(f"train.{side}")])[0]):
            if _letters(line) not in seen:
                seen.add(_letters(line))
                yield line


def tokenised(text: str) -> str:
    """As the reviews are: in lower case, and split as in the Penn Treebank."""
    spaced = re.sub(r"(?<=\w)(n't|'(?:[smd]|re|ve|ll))\b", r" \1", text.lower().replace("’", "'"))
    return " ".join(re.findall(r"'?\w+(?:[-/.:']\w+)*|\.\.\.|--|``|''|\S", spaced))


def _lines(path: Path) -> Iterator[str]:
    return (line for _, line in read_lines(path, "latin-1" if path.name in _REWRITES else None))


def _letters(sentence: str) -> str:
    """The two sources tokenise differently."""
    return re.sub("[^a-z]", "", sentence.lower())
