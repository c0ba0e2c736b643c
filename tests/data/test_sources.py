"""Every declared source, served by a local mirror in that source's own layout."""

import re
from itertools import zip_longest
from pathlib import Path

import pytest
import yaml

from data.mirror_support import local_mirror
from latentext.data.catalog.corpora import CORPORA
from latentext.data.catalog.paradetox import read_paradetox
from latentext.data.catalog.parallel import GOLD_SETS, PARALLEL_CORPORA
from latentext.data.catalog.registry import datasets
from latentext.data.catalog.sentence_tasks import PROBES
from latentext.data.catalog.tasks import (
    SIMILARITY_TASKS,
    TRANSFER_TASKS,
    probing_task,
    similarity_task,
    transfer_task,
)
from latentext.data.catalog.yelp import SYSTEMS, read_sides
from latentext.data.download.fetch import fetch
from latentext.data.readers import codwoe
from latentext.data.readers.substitution import read_splits
from latentext.data.store import DatasetFiles, DataSettings
from latentext.storage.files import write_text

ROOT = Path(__file__).parents[2]
BY_HAND = {"paranmt-5m", "rwth"}
DOWNLOADED = [name for name in datasets() if name not in BY_HAND]
TOO_LARGE_TO_HOLD = (
    "senteval-probes",
    "glove",
    "fasttext",
    "europarl-",
    *(f"codwoe-{each}" for each in "efir"),
)


@pytest.fixture(scope="module")
def mirror():
    with local_mirror() as mirror:
        yield mirror


def downloads(mirror, name, data, folder, is_real):
    for number, source in enumerate(datasets()[name].sources):
        dataset = mirror.serving(datasets()[name], source, data, is_real)
        yield fetch(dataset, DataSettings(dir=str(folder / str(number))))


@pytest.mark.parametrize("name", DOWNLOADED)
def test_each_source_unpacks_to_the_declared_files(mirror, tmp_path, name):
    dataset = datasets()[name]
    for pattern in dataset.files:
        file = pattern.removesuffix("*").replace("*", "x").replace("?", "e")
        write_text(tmp_path / dataset.folder / file, f"the text of {file}")
    expected = DatasetFiles.scan(dataset, tmp_path / dataset.folder, "local").hashes
    found = [each.hashes for each in downloads(mirror, name, tmp_path, tmp_path / "downloads", False)]
    assert found and all(hashes == expected for hashes in found)


def examples(files, scratch):
    name = files.name
    if corpus := CORPORA.get(name):
        yield from corpus.sentences(files)
        yield from corpus.test_sentences(files) if corpus.test_sentences else []
    if name == "yelp-systems":
        yield from (read_sides(files, f"systems/{system}/test.{{}}.tsf") for system in SYSTEMS)
    if name == "paradetox":
        yield from read_paradetox(files)
    if name in PARALLEL_CORPORA:
        yield from PARALLEL_CORPORA[name].pairs(files)
    if name in GOLD_SETS:
        yield from ((pairs, links.sentences) for pairs, links in GOLD_SETS[name](files).values())
    for tasks, read in [(SIMILARITY_TASKS, similarity_task), (TRANSFER_TASKS, transfer_task)]:
        yield from (read(task, files).splits for task, dataset in tasks.items() if dataset == name)
    if name == "xprobe":
        yield from (probing_task(task, files, 0).splits for task in PROBES)
    if name == "codwoe-trial":
        yield from codwoe.read_items(files.paths("*")[0])
    if name == "lexsub":
        files.write(scratch / "record.json")
        yield read_splits([scratch / "record.json"], 0, 0)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in DOWNLOADED if name != "wordnet" and not name.startswith(TOO_LARGE_TO_HOLD)]
)
def test_a_download_gives_the_local_copys_examples(mirror, real_data, tmp_path, name):
    local = fetch(datasets()[name], DataSettings(local=str(real_data), dir=str(tmp_path / "unused")))
    first, *others = downloads(mirror, name, real_data, tmp_path, True)
    assert (local.origin, first.origin) == ("local", "download")
    assert all(other.hashes == first.hashes for other in others)
    # The same bytes need reading only once.
    expected = examples(local, tmp_path) if local.hashes != first.hashes else None
    same = [
        expected is None or ours == theirs
        for ours, theirs in zip_longest(examples(first, tmp_path), expected or [])
    ]
    assert same and all(same)


def test_official_trec_files_give_what_sentevals_script_leaves(tmp_path):
    for file in datasets()["trec"].files:
        write_text(tmp_path / file, "DESC:def What 's `` a quark '' ?\n")
    task = transfer_task("TREC", DatasetFiles.scan(datasets()["trec"], tmp_path, "local"))
    assert task.sentences() == ["What s a quark ?"]


def test_yelp_trains_on_nothing_twice_and_on_nothing_held_out(tmp_path):
    for file in datasets()["yelp"].files:
        write_text(tmp_path / file.removesuffix("*"), "It isn't good.\n")
    write_text(tmp_path / "train.0", "it is n't good .\nbad food .\nbad food !\n")
    files = DatasetFiles.scan(datasets()["yelp"], tmp_path, "local")
    assert list(CORPORA["yelp"].sentences(files)) == ["bad food ."]


def test_whatever_github_serves_is_pinned():
    for dataset in datasets().values():
        for download in (each for source in dataset.sources for each in source if "github" in each.url):
            assert re.search("/[0-9a-f]{40}[/.]", download.url)
            assert download.sha256 or download.content_sha256 or dataset.name == "senteval-probes"


def test_only_the_paper_preset_names_a_set_that_needs_a_person():
    assert {name for name, dataset in datasets().items() if not dataset.sources} == BY_HAND
    for path in [ROOT / "config.yaml", *(ROOT / "presets").glob("*.yaml")]:
        named = set(re.findall(r"dataset: ([\w-]+)", yaml.dump(yaml.safe_load(path.read_bytes()))))
        assert path.stem == "paper" or not named & BY_HAND


def test_the_manual_lists_every_source():
    table = (
        (ROOT / "docs/datasets.md").read_text(encoding="utf-8").partition("## Where datasets")[2].splitlines()
    )
    for name, dataset in datasets().items():
        (row,) = [line for line in table if line.startswith("|") and f"`{name}`" in line.split("|")[1]]
        for download in (each for source in dataset.sources for each in source):
            place = re.sub(r"^\w+://(www\.)?", "", download.url).split("/")
            assert ("/".join(place[1:3]) if "github" in place[0] else place[0].removeprefix("pypi:")) in row
