"""What names each table's rows, and which columns are its scores. The Snakefile imports this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from latentext.storage.sweeps import swept_values

Row = dict[str, Any]

FURTHER_SEED = "+seed"
"""Between a run's name and its seed, unless that is the config's own. No entry's name can hold it."""
START = "-start"
"""Ends the name of the run that every beta of an entry continues from."""


class Score(NamedTuple):
    title: str
    column: str
    digits: int = 2
    published: str | None = None
    control: str | None = None
    chance: float | None = None
    """The control, if it is the same for every row."""
    ranks: bool = True
    """Whether the best value of a column means anything."""

    @property
    def lower_is_better(self) -> bool:
        return self.title.endswith("↓")


class TableLayout(NamedTuple):
    title: str
    lines: tuple[str, ...] = ()
    """The columns that name a line of the paper's table."""
    group: str | None = None
    """The column whose values the paper lays side by side."""
    scores: tuple[Score, ...] = ()
    """None in a table of sentences."""
    published: str | None = None
    """Its name in published.yaml."""
    method: str = ""
    """The first note under the printed table."""
    printed: int | None = None
    """How many of the scores are printed, which are those that the source has; all if None."""
    printed_rows: tuple[tuple[str, Any], ...] = ()
    """And only the rows with these values, if there are any."""
    unprinted_models: tuple[str, ...] = ()
    """Controls, which stay in the CSV and the report."""
    ranked_within: tuple[str, ...] = ()
    """The columns in which rows must agree for their scores to compare."""

    def with_own_scores(self, rows: Sequence[Row]) -> "TableLayout":
        """The user's metrics, which the rows list by title, follow the printed ones."""
        titles = dict.fromkeys(title for row in rows for title in row.get("own_scores", ()))
        own = [_with_shuffled(title, title.removesuffix(" ↓")) for title in titles]
        place = len(self.scores[: self.printed])
        scores = (*self.scores[:place], *own, *self.scores[place:])
        return self._replace(scores=scores, printed=place + len(own))

    def key(self, row: Row) -> tuple[str, ...]:
        """Unique among a table's rows."""
        names = (*self.lines, *filter(None, [self.group]))
        return tuple("" if row.get(name) is None else str(row[name]) for name in names)

    def swept(self, row: Row) -> dict[str, str]:
        """The swept settings in the row's names, by key."""
        return {key: value for name in self.key(row) for key, value in swept_values(name).items()}


def _with_shuffled(title: str, column: str, published: str | None = None, digits: int = 2) -> Score:
    return Score(title, column, digits, published, f"{column}_shuffled")


_RECONSTRUCTION = (
    _with_shuffled("BLEU-1", "bleu1", "published_bleu"),
    _with_shuffled("BLEURT", "bleurt", "published_bleurt"),
    _with_shuffled("Cosine", "cosine", "published_cosine"),
    _with_shuffled("Loss ↓", "loss", "published_loss")._replace(ranks=False),
    _with_shuffled("BLEU-4", "bleu4"),
    _with_shuffled("Exact", "exact_match"),
    Score("KL", "kl", 0),
    Score("Loss from the prior ↓", "iw_loss", 1),
    Score("BLEU-1, meaning alone", "bleu1_meaning", control="bleu1_shuffled"),
    Score("BLEU-1, sampled z", "bleu1_sampled"),
    Score("BLEU-1, retrieval", "bleu1_retrieval"),
    Score("BLEU-1, with near-duplicates", "bleu1_all"),
)
_DEFINITIONS = (
    Score("INN loss ↓", "inn_loss", 0, "published_inn_loss", ranks=False),  # each z has its own scale
    Score("Sense-BLEU", "sense_bleu", 4, "published_sense_bleu"),
    _with_shuffled("MoverScore, 1/(1 + d)", "moverscore_inverse", "published_moverscore", 3),
    Score("MSE ↓", "mse", 3, "published_mse"),
    Score("Cosine", "cosine", 3, "published_cosine"),
    Score("Rank ↓", "rank", 3, "published_rank", chance=0.5),
    _with_shuffled("MoverScore, 1 − d", "moverscore", digits=3),
)
_DEFINING = TableLayout(
    "",
    ("dictionary", "model", "name", "flow", "vectors"),
    scores=_DEFINITIONS,
    method="Bold is the best shown for each kind of vectors; retrieval, in the CSV, may do better. Chance "
    "rank is 0.5. Published values need CODWOE's vectors; its baselines' MoverScore is 1 − d.",
    printed=6,
    unprinted_models=("nearest-neighbour", "mean-vector", "shuffled-glosses", "constant-gloss"),
    ranked_within=("dictionary", "vectors"),
)
_ACCURACY = Score("Accuracy", "accuracy", 1, "published_accuracy", "accuracy_majority")
_SPEARMAN = _with_shuffled("Spearman", "spearman", "published_spearman")
_WEIGHTED = _with_shuffled("Weighted", "spearman_weighted", "published_spearman_weighted")
_AER = Score("AER ↓", "aer", 1, "published_aer", "aer_control")
_GAP = Score("GAP", "gap", 1, "published_gap", "gap_control")
_ROLES = ("z-diff", "z-min-var", "MIG", "Disentanglement", "Completeness", "Informativeness")
_WORD_MODELS = ("model", "variant")

LAYOUTS = {
    "table1": TableLayout("Table 1: corpora", published="table1"),
    "table2": TableLayout(
        "Table 2: reconstruction",
        ("name",),
        "corpus",
        _RECONSTRUCTION,
        "table2",
        "Greedy decoding from the posterior's mean, without near-duplicates of training sentences. "
        "Loss is per token of each model's own vocabulary.",
        4,
    ),
    "table3": TableLayout(
        "Table 3: similarity",
        ("name",),
        "dataset",
        (_SPEARMAN, _WEIGHTED),
        "table3",
        "A set's subsets are concatenated.",
        1,
    ),
    "table4": TableLayout("Table 4: probing", ("name", "protocol"), "dataset", (_ACCURACY,), "table4"),
    "table5": TableLayout("Table 5: an interpolation by LlaMaVAE", published="paths"),
    "table6": TableLayout(
        "Table 6: smoothness",
        ("name",),
        "corpus",
        (
            Score("Smoothness", "smoothness", 2, "published_smoothness", "smoothness_matched"),
            Score("Distinct sentences", "distinct_sentences", 1, ranks=False),
            Score("Largest step ↓", "largest_step_share"),
            Score("Steadiness", "steadiness"),
            Score("Inner perplexity over the ends' ↓", "perplexity_ratio"),
        ),
        "table6",
        "The distance between a path's ends over the sum of its steps. One jump scores a perfect 1, "
        "so read it with the distinct sentences among the eleven.",
        2,
    ),
    "table7": TableLayout("Table 7: traversal"),
    "table8": _DEFINING._replace(title="Table 8: definitions, Flow(tr)", published="table8"),
    "table9": _DEFINING._replace(title="Table 9: definitions, Flow(all)", published="table9"),
    "table10": TableLayout("Table 10: an interpolation by the other models"),
    "table11": TableLayout("Table 11: more interpolations"),
    "table12": TableLayout("Table 12: more interpolations"),
    "transfer": TableLayout("Transfer tasks", ("name", "protocol"), "dataset", (_ACCURACY, _SPEARMAN)),
    "disentanglement": TableLayout(
        "Disentanglement",
        ("name",),
        "corpus",
        tuple(_with_shuffled(name, name.lower().replace("-", "_")) for name in _ROLES),
    ),
    "control": TableLayout(
        "Control",
        ("corpus", "name", "method"),
        "attribute",
        (
            Score("Accuracy", "accuracy", 1),
            Score("BLEU", "bleu", 1),
            Score("G", "g", 1),
            Score("Perplexity ↓", "perplexity", 0),
            Score("Unchanged", "unchanged", 1, ranks=False),
        ),
        method="G is the geometric mean of accuracy and BLEU. It ignores grammar; see the perplexity. "
        "Unchanged is the percentage of sentences that came back as they were.",
    ),
    "embedalign/aer": TableLayout(
        "Word alignment",
        (*_WORD_MODELS, "direction"),
        "pair",
        (_AER,),
        "aer",
        "Forward: each foreign word has at most one link.",
        printed_rows=(("direction", "forward"),),
    ),
    "embedalign/lexsub": TableLayout(
        "Lexical substitution",
        _WORD_MODELS,
        "ranking",
        (_GAP,),
        "lexsub",
        "A column for each way to rank the candidates.",
    ),
    "embedalign/senteval": TableLayout(
        "SentEval",
        _WORD_MODELS,
        "dataset",
        (
            _ACCURACY._replace(published="published_score"),
            Score("Pearson", "pearson", 1, "published_score", "spearman_shuffled"),
        ),
        "senteval",
    ),
    "embedalign/ablation": TableLayout("EmbedAlign-2's parts", _WORD_MODELS, None, (_AER, _GAP)),
    "embedalign/sts": TableLayout("Word representations: similarity", _WORD_MODELS, "dataset", (_SPEARMAN,)),
    "embedalign/probing": TableLayout(
        "Word representations: probing",
        (*_WORD_MODELS, "layer"),
        "dataset",
        (_ACCURACY,),
        printed_rows=(("layer", None),),
    ),
}

FIGURES = {
    "curves/*.png": "Training",
    "validation-loss.png": "Validation loss against sentences seen",
    "bleu-by-kl.png": "BLEU against KL",
    "control.png": "Accuracy against BLEU as a move grows",
    "maps/*.png": "Map of the test sentences",
    "figure6/*.png": "Figure 6: the flows' losses",
    "embedalign/alignments/*.png": "Alignments",
    "embedalign/layers.png": "Probing by layer",
}
