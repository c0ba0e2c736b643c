"""The built-in parallel corpora, gold alignments and lexical substitution data, and their layouts."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from latentext.data.catalog.github import RAW, github_archive, github_files
from latentext.data.declaration import Dataset, Download
from latentext.data.readers.lines import read_lines
from latentext.data.readers.links import LinkFile, link_lines, read_links
from latentext.data.readers.parallel import Pair, read_known_pairs, split_words
from latentext.data.store import DatasetFiles

_WPT = "http://web.eecs.umich.edu/~mihalcea/wpt"
_HANSARDS_TERMS = "no licence file; made available by the Parliament of Canada for research"
_HANSARDS_COPY = "nedfex/NLP4/5cf0d2e28fd8e732e08e7dc10a8bcefeca931e14"
_HANSARDS_TRIAL = ("trial/trial.e", "trial/trial.f", "trial/trial.wa")
_HANSARDS_TEST_COPY = (
    "joshua-j-hong/optimal_transport/31beadb19cf1293d63465f7ee111c4e79aa26652/data/zipped_datasets"
)
_HANSARDS_TEST_SHA256 = "1b700b08ed8bf6f6d4c19dbb0fef9dc672c56fcab1c5ec9d5bb5327706bf0203"
_COMTRANS_ZIP = Download(
    f"{RAW}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/comtrans.zip",
    "95a334f6bd910d2271d159bf53c5ce08516be3fa1cceb32521232c21dd2131f9",
    inside="**",
)
_PARANMT_SAMPLE = (
    "MehwishFatimah/paraphrase/5f9f09490e766b3b2427858aa82754eb4a98f07a"
    "/unused/para-nmt-5m-processed/test-10000"
)
_PARANMT_FILES = ("test-ref-sents.txt", "test-para-sents.txt")
_BICICI_ZIP = Download(
    f"{RAW}/bicici/SMTData/eb81ef33c1d77412eee2b5a0ab8dd97936d23cb0/German-English_WordAlignment.zip",
    "8e5a80cf26e7f48e675960c097069c29db5ed50d59fef1cd264571a2ee596d7d",
    inside="German-English_WordAlignment",
)
_LEXSUB = "orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets"
_LEXSUB_FILES = (
    "lst_test.gold",
    "lst_test.preprocessed",
    "lst_trial.gold",
    "lst_trial.preprocessed",
    "lst.gold.candidates",
)
_COMTRANS = {"de": "alignment-de-en.txt", "fr": "alignment-en-fr.txt"}
_LANGUAGES = {"de": "German", "fr": "French"}
_XL_WA = "SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data"
XL_WA_LANGUAGES = {
    "es": "Spanish",
    "it": "Italian",
    "nl": "Dutch",
    "ru": "Russian",
    "hu": "Hungarian",
    "et": "Estonian",
}

DATASETS = [
    Dataset(
        "hansards",
        "Canadian Hansards (NAACL 2003)",
        "hansards",
        ("training/*.e*", "training/*.f*"),
        _HANSARDS_TERMS,
        "aligned by Germann (2001); tokenised by Mihalcea and Pedersen (2003)",
        (
            github_archive(
                _HANSARDS_COPY, "data4", "eb1d4239401a002a3897564751e8ef6c6f9dffd7571f4457d351b344744e8b91"
            ),
            (Download(f"{_WPT}/data/English-French.training.tar.gz", inside="English-French"),),
        ),
        expected_bytes=50_000_000,
        homepage=_WPT,
    ),
    Dataset(
        "hansards-gold",
        "NAACL 2003 English-French gold links",
        "hansards",
        (*_HANSARDS_TRIAL, "test/test.?", "answers/test.wa.nonullalign"),
        _HANSARDS_TERMS,
        "Och and Ney (2000)",
        (
            (
                *github_files(f"{_HANSARDS_COPY}/data4", "hansards", _HANSARDS_TRIAL),
                Download(
                    f"{RAW}/{_HANSARDS_TEST_COPY}/English-French.test.tar.gz",
                    _HANSARDS_TEST_SHA256,
                    "English-French",
                ),
            ),
            (
                Download(f"{_WPT}/data/English-French.trial.tar.gz", inside="English-French"),
                Download(f"{_WPT}/data/English-French.test.tar.gz", _HANSARDS_TEST_SHA256, "English-French"),
            ),
        ),
        homepage=_WPT,
    ),
    *(
        Dataset(
            f"comtrans-{code}",
            f"COMTRANS sample of Europarl, English-{language}, a stand-in for Europarl v7",
            "europarl",
            (f"{_COMTRANS[code]}*",),
            "distributed with NLTK by permission; no other terms stated",
            "Koehn (2005); tokenised in Rapp's COMTRANS project",
            ((_COMTRANS_ZIP,),),
            homepage="the corpus 'comtrans' of https://github.com/nltk/nltk_data",
        )
        for code, language in _LANGUAGES.items()
    ),
    *(
        Dataset(
            f"europarl-{code}",
            f"Europarl v7, English-{language}",
            "europarl-v7",
            (f"europarl-v7.{code}-en.en", f"europarl-v7.{code}-en.{code}"),
            "see the Europarl page",
            "Koehn (2005)",
            ((Download(f"http://www.statmt.org/europarl/v7/{code}-en.tgz", inside=""),),),
            expected_bytes=500_000_000,
            homepage="https://www.statmt.org/europarl/",
        )
        for code, language in _LANGUAGES.items()
    ),
    Dataset(
        "paranmt-sample",
        "10,000 pairs of ParaNMT-5M, a stand-in for the whole",
        "paranmt",
        _PARANMT_FILES,
        "none stated; cite the paper",
        "Wieting and Gimpel (2018); sampled by Widder (2020)",
        (github_files(_PARANMT_SAMPLE, "paranmt", _PARANMT_FILES),),
        homepage="https://github.com/MehwishFatimah/paraphrase",
    ),
    Dataset(
        "paranmt-5m",
        "ParaNMT-5M",
        "paranmt",
        ("para-nmt-5m-processed.txt",),
        "none stated; cite the paper",
        "Wieting and Gimpel (2018)",
        expected_bytes=450_000_000,
        homepage="http://www.cs.cmu.edu/~jwieting",
    ),
    Dataset(
        "bicici",
        "Biçici's 100 German-English pairs, a stand-in for Padó and Lapata's gold links",
        "alignment-gold/German-English_WordAlignment",
        ("test.en", "test.de", "de-en.wa"),
        "may be used for training and testing word alignment systems; cite the thesis",
        "Biçici (2011)",
        ((_BICICI_ZIP,),),
        homepage="https://github.com/bicici/SMTData",
    ),
    Dataset(
        "rwth",
        "RWTH's 508 German-English pairs, a stand-in for Padó and Lapata's gold links",
        "alignment-gold/DeEn",
        ("en", "de", "alignmentDeEn.talp"),
        "handed out on request; reportedly not for redistribution",
        "Vilar, Popović and Ney (2006)",
        homepage="https://www-i6.informatik.rwth-aachen.de/goldAlignment/",
    ),
    *(
        Dataset(
            f"xl-wa-{code}",
            f"XL-WA, English-{language}",
            f"xl-wa/{code}",
            ("dev.tsv", "test.tsv"),
            "CC BY-NC-SA 4.0",
            "Martelli et al. (2023)",
            (github_files(f"{_XL_WA}/{code}", f"xl-wa/{code}", ("dev.tsv", "test.tsv")),),
            homepage="https://github.com/SapienzaNLP/XL-WA",
        )
        for code, language in XL_WA_LANGUAGES.items()
    ),
    Dataset(
        "lexsub",
        "SemEval-2007 lexical substitution",
        "lexsub",
        _LEXSUB_FILES,
        "Apache-2.0 for the repository; no separate terms stated for the data",
        "McCarthy and Navigli (2007); prepared by Melamud, Levy and Dagan (2015)",
        (github_files(_LEXSUB, "lexsub", _LEXSUB_FILES),),
        homepage="https://github.com/orenmel/lexsub",
    ),
]


def _hansards(files: DatasetFiles) -> Iterator[Pair]:
    for english in files.paths("training/*.e") or files.paths("training/*.e.gz"):
        french = re.sub(r"\.e(?=(\.gz)?$)", ".f", english.name)
        yield from read_known_pairs(english, files.path(f"training/{french}"), "latin-1")


def _comtrans(files: DatasetFiles) -> Iterator[Pair]:
    """Three lines for each pair. The third holds a program's links, which are no gold."""
    lines = (split_words(line) for _, line in read_lines(files.paths("*")[0], "latin-1"))
    for first, second, _ in zip(lines, lines, lines, strict=False):
        yield (second, first) if files.name == "comtrans-de" else (first, second)


def _europarl(files: DatasetFiles) -> Iterator[Pair]:
    code = files.name.removeprefix("europarl-")
    english, foreign = (files.path(f"europarl-v7.{code}-en.{side}") for side in ("en", code))
    return read_known_pairs(english, foreign)


def _paranmt_sample(files: DatasetFiles) -> Iterator[Pair]:
    return read_known_pairs(files.path("test-ref-sents.txt"), files.path("test-para-sents.txt"))


def _paranmt(files: DatasetFiles) -> Iterator[Pair]:
    for _, line in read_lines(files.path("para-nmt-5m-processed.txt"), "utf-8"):
        reference, paraphrase, *_ = [*line.split("\t"), ""]  # a score may follow
        yield split_words(reference), split_words(paraphrase)


def read_xl_wa(path: Path, lower: bool = True) -> tuple[list[Pair], LinkFile]:
    """A line has the English, its translation and their links, with tabs between."""
    rows = [(number, (line.lower() if lower else line).split("\t")) for number, line in read_lines(path)]
    links = link_lines(path, ((number, cells[2]) for number, cells in rows))
    return [(split_words(cells[0]), split_words(cells[1])) for _, cells in rows], LinkFile(path, list(links))


def _xl_wa(files: DatasetFiles) -> Iterator[Pair]:
    """It has no text but that of its gold pairs."""
    return iter(read_xl_wa(files.path("dev.tsv"))[0])


class ParallelCorpus(NamedTuple):
    pairs: Callable[[DatasetFiles], Iterator[Pair]]
    size: int
    """About how many pairs the whole has."""
    tokenize: tuple[str, str] | None = None
    """The languages, if the text is not yet split into words."""


PARALLEL_CORPORA = {
    "hansards": ParallelCorpus(_hansards, 1_130_000),
    **{f"comtrans-{code}": ParallelCorpus(_comtrans, 33_334) for code in _LANGUAGES},
    **{f"europarl-{code}": ParallelCorpus(_europarl, 2_000_000, ("en", code)) for code in _LANGUAGES},
    **{f"xl-wa-{code}": ParallelCorpus(_xl_wa, 100) for code in XL_WA_LANGUAGES},
    "paranmt-sample": ParallelCorpus(_paranmt_sample, 10_000),
    "paranmt-5m": ParallelCorpus(_paranmt, 5_000_000),
}

GoldSplits = dict[str, tuple[list[Pair], LinkFile]]


def _hansards_gold(files: DatasetFiles) -> GoldSplits:
    splits: GoldSplits = {}
    for split, text, links in [
        ("validation", "trial/trial", "trial/trial.wa"),
        ("test", "test/test", "answers/test.wa.nonullalign"),
    ]:
        pairs = list(
            read_known_pairs(files.path(f"{text}.e"), files.path(f"{text}.f"), "latin-1", lower=True)
        )
        splits[split] = pairs, read_links(files.path(links), "naacl", base=1, sentences=len(pairs))
    return splits


def _german_gold(files: DatasetFiles) -> GoldSplits:
    is_rwth = files.name == "rwth"
    names = ("en", "de", "alignmentDeEn.talp") if is_rwth else ("test.en", "test.de", "de-en.wa")
    english, german, links = map(files.path, names)
    text = read_known_pairs(english, german, "latin-1" if is_rwth else "utf-8", lower=True)
    pairs = list(itertools.takewhile(any, text))
    return {"test": (pairs, read_links(links, reverse=True, sentences=len(pairs)))}


def _xl_wa_gold(files: DatasetFiles) -> GoldSplits:
    return {"validation": read_xl_wa(files.path("dev.tsv")), "test": read_xl_wa(files.path("test.tsv"))}


GOLD_SETS = {"hansards-gold": _hansards_gold, "bicici": _german_gold, "rwth": _german_gold}
GOLD_SETS |= {f"xl-wa-{code}": _xl_wa_gold for code in XL_WA_LANGUAGES}
LINKS_OUTSIDE = {"bicici": 1}
"""Published gold links that lie outside their sentences. They stay, as in other people's scores."""
