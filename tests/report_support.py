"""Results with chosen scores, for the claims, the report and `compare`."""

import numpy as np
import pandas as pd

from latentext.data.catalog.registry import datasets
from latentext.metrics.bootstrap import mean_interval
from latentext.report.tables.writing import write_table

CORPORA = ["worldtree", "wordnet", "wiktionary", "wikipedia"]
AS_PUBLISHED = {
    "llamavae": {"encoder": "sentence-transformers/sentence-t5-base", "decoder": "huggyllama/llama-7b"},
    "optimus": {"encoder": "google-bert/bert-base-cased", "decoder": "openai-community/gpt2"},
}


def training_data(corpus):
    """What the workflow writes for a whole copy of the dataset, or for a user's file."""
    return datasets()[corpus].description if corpus in datasets() else corpus


def table2_row(model, corpus, beta, mean, **changes):
    """Sentences differ far more than models do, so only a paired interval can tell two rows apart."""
    own = np.random.default_rng([len(model), int(10 * beta)]).normal(0, 0.02, 50)
    scores = mean + np.random.default_rng(0).normal(0, 0.2, 50) + own - own.mean()
    row = {
        "model": model,
        "name": f"{model}-beta{beta}",
        "corpus": corpus,
        "beta": beta,
        "bleu1": scores.mean(),
    }
    row |= AS_PUBLISHED[model] | {
        "recipe": "as published",
        "sentences_seen": 10**8,
        "fidelity": "as published",
        "differences": "",
        "bleu1_shuffled": 0.0,
        "training_data": training_data(corpus),
    }
    return row | mean_interval(scores, 0).columns("bleu1") | changes


def table2_rows(lead, corpora=CORPORA, betas=(0.0, 0.1, 0.5, 1.0), **changes):
    """LlaMaVAE is `lead` ahead of Optimus, and has the `changes`."""
    return [
        row
        for corpus in corpora
        for beta in betas
        for row in (
            table2_row("llamavae", corpus, beta, 0.5 + lead, **changes),
            table2_row("optimus", corpus, beta, 0.5),
        )
    ]


def write_results(folder, rows, name="table2", text="A table"):
    write_table(folder / f"{name}.csv", rows, pd.DataFrame({text: [text]}), text, [text])
    return folder
