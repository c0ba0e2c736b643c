"""An entry under `definitions.dictionaries`, and the CODWOE datasets."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from latentext.data.catalog.github import github_files
from latentext.data.declaration import Dataset, Download
from latentext.data.readers.settings import FileSettings, check_source
from latentext.metrics.words import split_words
from latentext.storage.schema import named_entries, suggestion

CODWOE_VECTORS = ["sgns", "char", "electra"]
WORDNET_VECTORS = ["sgns", "char", "contextual"]
_SITE = "https://codwoe.atilf.fr"
_TRIAL_COPY = (
    "honghanhh/codwoe2021/571996b7a19fd8c33b45e19ac2cbcae35b9b5f6c/baseline_archs/code/data/trial-data_all"
)
_TERMS = {
    "licence": "CC BY-SA",
    "credit": "Mickus, van Deemter, Constant and Paperno (2022); glosses from Wiktionary, through DBnary",
    "homepage": _SITE,
}

DATASETS = [
    Dataset(
        name="codwoe-trial",
        description="CODWOE's English trial split (too small to learn from)",
        folder="codwoe/trial-data_all",
        files=("en.trial.complete.json",),
        sources=(
            github_files(_TRIAL_COPY, "codwoe/trial-data_all", ["en.trial.complete.json"]),
            (Download(f"{_SITE}/data/trial-data_all.zip", inside="**"),),
        ),
        **_TERMS,  # type: ignore[arg-type]
    ),
    *(
        Dataset(
            name=f"codwoe-{language}",
            description=f"CODWOE ({language}), scored on its dev split",
            folder="codwoe/train-data_all",
            files=(f"{language}.train.json", f"{language}.dev.json"),
            sources=((Download(f"{_SITE}/data/train-data_all.zip", inside="**"),),),
            **_TERMS,  # type: ignore[arg-type]
        )
        for language in ("en", "es", "fr", "it", "ru")
    ),
]


class DictionarySettings(FileSettings):
    dataset: str | None = None
    """`wordnet`, `codwoe-trial`, or `codwoe-` and a language. Give this or `path`."""
    path: str | None = Field(None, min_length=1)
    """Your own file: in CODWOE's format, or with `vector_files` a table of words and glosses."""
    test_path: str | None = Field(None, min_length=1)
    """Like `path`, for testing; any overlap with training is noted. Without it, words are held out."""
    word_column: str = "word"
    """The column with the words, in a table."""
    vector_files: Annotated[dict[str, str], BeforeValidator(named_entries)] = Field({})
    """GloVe, word2vec or fastText files, by the name to give each kind of vector."""
    vectors: list[str] | None = Field(None, min_length=1)
    """The kinds to use. By default all: those of `vector_files`, CODWOE's `sgns`, `char` and `electra`, or
    WordNet's `sgns`, `char` and `contextual`."""
    min_words: PositiveInt = 1
    """Entries with shorter glosses are dropped and counted."""
    max_words: PositiveInt | None = None
    """Entries with longer glosses are dropped and counted."""
    train_size: PositiveInt | None = None
    """The most entries to train on. The table counts the rest."""
    validation_size: PositiveInt | None = None
    """Entries held out for tuning. By default a tenth, and 1,000 at most."""
    test_size: PositiveInt | None = None
    """Entries to test on. By default as for validation, or all of a separate test set."""
    context_model: str | None = Field(None, min_length=1)
    """A BERT-like model for WordNet's contextual vectors."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        known = ["wordnet", *(each.name for each in DATASETS)]
        check_source(self, known, ["test_path", "vector_files", "encoding"])
        for key in ("column", "format", "delimiter"):
            if getattr(self, key) and not self.vector_files:
                raise ValueError(f"'{key}' is for a table of words and glosses; add its vector_files")
        if self.max_words and self.min_words > self.max_words:
            raise ValueError(f"min_words is {self.min_words}, above max_words ({self.max_words}); lower it")
        for kind in self.vectors or []:
            if kind not in self._offered():
                raise ValueError(f"there are no '{kind}' vectors; {suggestion(kind, self._offered())}")
        if self.dataset == "wordnet" and "contextual" in self.kinds and not self.context_model:
            raise ValueError("contextual vectors need a context_model, such as google-bert/bert-base-uncased")
        return self

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(self.vectors or self._offered()))

    def _offered(self) -> list[str]:
        if self.dataset == "wordnet":
            return WORDNET_VECTORS
        if self.dataset in ("codwoe-es", "codwoe-it"):
            return CODWOE_VECTORS[:2]
        return list(self.vector_files) or CODWOE_VECTORS

    def takes(self, gloss: str) -> bool:
        return self.min_words <= len(split_words(gloss)) <= (self.max_words or len(gloss))
