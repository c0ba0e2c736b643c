"""The datasets of Tables 3 and 4 and of the transfer tasks, and the published word vectors."""

from typing import NamedTuple

from latentext.data.declaration import Dataset, Download

_STS_WIKI = "http://ixa2.si.ehu.es/stswiki"
_SENTEVAL = "https://github.com/facebookresearch/SentEval"
_SENTEVAL_FILES = "https://dl.fbaipublicfiles.com/senteval/senteval_data"
_GITHUB = "https://raw.githubusercontent.com"
_SENTEVAL_PROBES = (
    f"{_GITHUB}/facebookresearch/SentEval/5d6dc117d1ac30357ddaeb7347fb5684e9b87015/data/probing"
)
_XPROBE = f"{_GITHUB}/ltgoslo/xprobe/6a3b0c97983ec0349a832b50450b870b485b613b/en"
_NO_TERMS = "none stated; cite the paper"
_MICROSOFT_TERMS = ", and MSRpar and MSRvid have Microsoft Research licences"


class StsYear(NamedTuple):
    folder: str
    archive: str
    subsets: str
    prefix: str = "STS"

    def files(self, subset: str) -> tuple[str, str]:
        return f"{self.prefix}.input.{subset}.txt", f"{self.prefix}.gs.{subset}.txt"


STS_YEARS = {
    "STS12": StsYear("test-gold", "4/40", "MSRpar MSRvid SMTeuroparl surprise.OnWN surprise.SMTnews"),
    # Without SMT, whose text only the LDC distributes.
    "STS13": StsYear("test-gs", "2/2f", "FNWN headlines OnWN"),
    "STS14": StsYear("sts-en-test-gs-2014", "8/8c", "deft-forum deft-news headlines images OnWN tweet-news"),
    "STS15": StsYear(
        "test_evaluation_task2a", "d/da", "answers-forums answers-students belief headlines images"
    ),
    "STS16": StsYear(
        "sts2016-english-with-gs-v1.0",
        "9/98",
        "answer-answer headlines plagiarism postediting question-question",
        "STS2016",
    ),
}

PROBES = {
    "SentLen": "sentence_length",
    "WordContent": "word_content",
    "TreeDepth": "tree_depth",
    "TopConst": "top_constituents",
    "BShift": "bigram_shift",
    "Tense": "past_present",
    "SubjNum": "subj_number",
    "ObjNum": "obj_number",
    "SOMO": "odd_man_out",
    "CoordInv": "coordination_inversion",
}
"""The paper's name of each probing task, and its file's."""

_XPROBE_HASHES = {
    "bigram_shift/te": "8cec1b478ff3306d5b802e41fb0e40433d9c8bb62b6f44444b65a9813e89ff3c",
    "bigram_shift/va": "c681e9d607d1d5baa4d166ff0d50be83cd076732929c5d7acbad5c3bfbc43e36",
    "coordination_inversion/te": "1c3dce36d4bb2da38ee1caba7a34a3cece93bf26a7280f3e878adc7a44114151",
    "coordination_inversion/va": "984821808f2e1a4860cef5cafc54361103a8a78c2bff6c70227105f36214d591",
    "obj_number/te": "830caf85c58a251d81a8c3b3ff8ebba3648f062b6d90a3017715cfb6599cea81",
    "obj_number/va": "79c9efd4d715bf584daf408069fab8677a261e7ec9148ff64afe72a721eef8a9",
    "odd_man_out/te": "2295fcaf2490d3489f60ca97326b5ddfa9e89f8b2f35ee2ac9facae97fbdaf74",
    "odd_man_out/va": "7688e32d1a5e0a82810e9b1a0ed3a8b798df28bea5b09d825b0e7af53d579e22",
    "past_present/te": "1583a51500627fa274e8b2561723051e1c41f1b7ee87ab7ce739baa347f3d361",
    "past_present/va": "197877f175c7cfcbaf6bfdceaf34154e5a9cfe2bcefde0eaefeaf1653129abf5",
    "sentence_length/te": "f3f8ac7da9c1ed3530e122bc6ed2da73984f3dba195963d57547118c394ac4b8",
    "sentence_length/va": "86699eb6ac121cbe57be439bee440c97816ced602571ee23bafbbc1bac847a63",
    "subj_number/te": "4ce105124ead17c1d20dea058a00a1029913a60100a5dc0d7b615b61187c6b3c",
    "subj_number/va": "e8f417da71c45ddafb40f9188156f63d270ad956ccfd85edaea323f396f35830",
    "tree_depth/te": "c7be0718377f899a8f4a4d56991f12079cbd97f4eaf61f9cf8906f26077f94a2",
    "tree_depth/va": "c7be0718377f899a8f4a4d56991f12079cbd97f4eaf61f9cf8906f26077f94a2",
    "word_content/te": "38fb1b0c5da49a59d46311613b5f803bc0e495a547b1d023d1a620379116eb23",
    "word_content/va": "d176f454d931e7b3a8b0e75392b7b177d31a8564f09d3d294fabe09d6c16d393",
}

TWO_FILE_TASKS = {
    "MR": ("rt-polarity.pos", "rt-polarity.neg"),
    "CR": ("custrev.pos", "custrev.neg"),
    "SUBJ": ("subj.objective", "subj.subjective"),
    "MPQA": ("mpqa.pos", "mpqa.neg"),
}
"""The files of class 1 and of class 0."""
SICK_FILES = {"train": "SICK_train.txt", "validation": "SICK_trial.txt", "test": "SICK_test_annotated.txt"}
SST_FILES = {"train": "sentiment-train", "validation": "sentiment-dev", "test": "sentiment-test"}
TREC_FILES = {"train": "train_5500.label", "test": "TREC_10.label"}
MRPC_FILES = {"train": "msr_paraphrase_train.txt", "test": "msr_paraphrase_test.txt"}


def _sts(name: str, year: StsYear) -> Dataset:
    number = f"20{name[-2:]}"
    return Dataset(
        name=name.lower(),
        description=f"SemEval STS {number} test set",
        folder=f"sts/{year.folder}",
        files=tuple(file for subset in year.subsets.split() for file in year.files(subset)),
        licence="each text source has its own terms" + (_MICROSOFT_TERMS if name == "STS12" else ""),
        credit=f"Agirre et al. ({number})",
        sources=(
            (Download(f"{_STS_WIKI}/images/{year.archive}/STS{number}-en-test.zip", inside=year.folder),),
        ),
        homepage=_STS_WIKI,
    )


def _two_files(name: str, description: str, credit: str, inside: str, size: int) -> Dataset:
    return Dataset(
        name=name.lower(),
        description=description,
        folder=f"transfer/{name}",
        files=TWO_FILE_TASKS[name],
        licence=_NO_TERMS,
        credit=credit,
        sources=((Download(f"{_SENTEVAL_FILES}/datasmall_NB_ACL12.zip", inside=f"data/{inside}"),),),
        expected_bytes=size,
        homepage=_SENTEVAL,
    )


DATASETS = [
    *(_sts(name, year) for name, year in STS_YEARS.items()),
    Dataset(
        name="stsb",
        description="STS Benchmark test set",
        folder="sts/stsbenchmark",
        files=("sts-test.csv",),
        licence="scores CC BY-SA 4.0; each text source has its own terms" + _MICROSOFT_TERMS,
        credit="Cer et al. (2017)",
        sources=((Download(f"{_STS_WIKI}/images/4/48/Stsbenchmark.tar.gz", inside="stsbenchmark"),),),
        expected_bytes=280_000,
        homepage=_STS_WIKI,
    ),
    Dataset(
        name="sick",
        description="SICK",
        folder="sts/SICK",
        files=tuple(SICK_FILES.values()),
        licence="CC BY-NC-SA 3.0",
        credit="Marelli et al. (2014)",
        sources=(
            tuple(
                Download(f"http://alt.qcri.org/semeval2014/task1/data/uploads/sick_{part}.zip", inside="")
                for part in ("train", "trial", "test_annotated")
            ),
        ),
        expected_bytes=1_110_000,
        homepage=_SENTEVAL,
    ),
    Dataset(
        name="senteval-probes",
        description="SentEval probing tasks",
        folder="probing/senteval",
        files=tuple(f"{file}.txt" for file in PROBES.values()),
        licence="BSD",
        credit="Conneau et al. (2018)",
        sources=(tuple(Download(f"{_SENTEVAL_PROBES}/{file}.txt") for file in PROBES.values()),),
        homepage=_SENTEVAL,
    ),
    Dataset(
        name="xprobe",
        description="X-PROBE English (stand-in for SentEval's probing tasks)",
        folder="probing/xprobe/en",
        files=tuple(f"{file}.txt" for file in _XPROBE_HASHES),
        licence=_NO_TERMS,
        credit="Ravishankar, Øvrelid and Velldal (2019)",
        sources=(
            tuple(
                Download(f"{_XPROBE}/{file}.txt", digest, into=file.partition("/")[0])
                for file, digest in _XPROBE_HASHES.items()
            ),
        ),
        expected_bytes=17_400_000,
        homepage="https://github.com/ltgoslo/xprobe",
    ),
    _two_files("MR", "MR movie reviews", "Pang and Lee (2005)", "rt10662", 1_150_000),
    _two_files("CR", "CR customer reviews", "Hu and Liu (2004)", "customerr", 340_000),
    _two_files("SUBJ", "SUBJ subjectivity", "Pang and Lee (2004)", "subj", 1_200_000),
    _two_files("MPQA", "MPQA opinion polarity", "Wiebe, Wilson and Cardie (2005)", "mpqa", 200_000),
    Dataset(
        name="sst",
        description="Stanford Sentiment Treebank, binary",
        folder="transfer/SST/binary",
        files=tuple(SST_FILES.values()),
        licence=_NO_TERMS,
        credit="Socher et al. (2013)",
        sources=(
            tuple(
                Download(f"{_GITHUB}/PrincetonML/SIF/master/data/sentiment-{part}", digest)
                for part, digest in {
                    "train": "10a92a297ec38e262386e5a2713b4bc70e5d18ced88b7f54bd171a26e5b34ab5",
                    "dev": "9a6c7403b71a9b762158387afe4431253ae10cdfb2319b5275289f3766f48291",
                    "test": "4fefd1cd67526cf87ebc7fafc3afc21cc7cfa6ae53b45e74f77f9456e3c62752",
                }.items()
            ),
        ),
        expected_bytes=4_090_000,
        homepage=_SENTEVAL,
    ),
    Dataset(
        name="trec",
        description="TREC question types",
        folder="transfer/TREC",
        files=tuple(TREC_FILES.values()),
        licence=_NO_TERMS,
        credit="Li and Roth (2002)",
        sources=(
            tuple(
                Download(f"http://cogcomp.cs.illinois.edu/Data/QA/QC/{file}") for file in TREC_FILES.values()
            ),
        ),
        expected_bytes=350_000,
        homepage=_SENTEVAL,
    ),
    Dataset(
        name="mrpc",
        description="Microsoft Research Paraphrase Corpus",
        folder="transfer/MRPC",
        files=tuple(MRPC_FILES.values()),
        licence="Microsoft Research Shared Source licence, non-commercial",
        credit="Dolan and Brockett (2005)",
        sources=(tuple(Download(f"{_SENTEVAL_FILES}/{file}") for file in MRPC_FILES.values()),),
        expected_bytes=1_400_000,
        homepage=_SENTEVAL,
    ),
    Dataset(
        name="glove",
        description="GloVe 840B.300d",
        folder="vectors",
        files=("glove.840B.300d.txt",),
        licence="see the GloVe project's page",
        credit="Pennington, Socher and Manning (2014)",
        sources=((Download("https://nlp.stanford.edu/data/glove.840B.300d.zip", inside=""),),),
        expected_bytes=4_000_000_000,
        homepage="https://nlp.stanford.edu/projects/glove",
    ),
    Dataset(
        name="fasttext",
        description="fastText crawl-300d-2M",
        folder="vectors",
        files=("crawl-300d-2M.vec",),
        licence="see the fastText project's page",
        credit="Mikolov et al. (2018)",
        sources=(
            (
                Download(
                    "https://dl.fbaipublicfiles.com/fasttext/vectors-english/crawl-300d-2M.vec.zip", inside=""
                ),
            ),
        ),
        expected_bytes=3_500_000_000,
        homepage="https://fasttext.cc",
    ),
]
