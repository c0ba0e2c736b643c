"""What names each table's rows, and which columns are its scores. The Snakefile imports this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

FURTHER_SEED = "+seed"
"""Between a run's name and its seed, unless that is the config's own. No entry's name can hold it."""


class Score(NamedTuple):
    title: str
    column: str
    digits: int = 2
    published: str | None = None
    control: str | None = None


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

    def key(self, row: Mapping[str, Any]) -> tuple[str, ...]:
        """Unique among a table's rows."""
        names = (*self.lines, *filter(None, [self.group]))
        return tuple("" if row.get(name) is None else str(row[name]) for name in names)


def _with_shuffled(title: str, column: str, published: str | None = None, digits: int = 2) -> Score:
    return Score(title, column, digits, published, f"{column}_shuffled")


_RECONSTRUCTION = (
    _with_shuffled("BLEU-1", "bleu1", "published_bleu"),
    _with_shuffled("BLEU-4", "bleu4"),
    _with_shuffled("BLEURT", "bleurt", "published_bleurt"),
    _with_shuffled("Cosine", "cosine", "published_cosine"),
    _with_shuffled("Loss ↓", "loss", "published_loss"),
    Score("KL", "kl", 0),
    Score("BLEU-1, meaning alone", "bleu1_meaning"),
    Score("BLEU-1, sampled z", "bleu1_sampled"),
    Score("BLEU-1, retrieval", "bleu1_retrieval"),
)
_DEFINITIONS = (
    Score("INN loss ↓", "inn_loss", 0, "published_inn_loss"),
    Score("Sense-BLEU", "sense_bleu", 4, "published_sense_bleu"),
    _with_shuffled("MoverScore, 1/(1 + d)", "moverscore_inverse", "published_moverscore", 3),
    Score("MSE ↓", "mse", 3, "published_mse"),
    Score("Cosine", "cosine", 3, "published_cosine"),
    Score("Rank ↓", "rank", 3, "published_rank"),
)
_DEFINERS = ("dictionary", "model", "name", "flow", "vectors")
_ACCURACY = Score("Accuracy", "accuracy", 1, "published_accuracy", "accuracy_majority")
_SPEARMAN = _with_shuffled("Spearman", "spearman", "published_spearman")
_WEIGHTED = _with_shuffled("Weighted", "spearman_weighted", "published_spearman_weighted")
_AER = Score("AER ↓", "aer", 1, "published_aer", "aer_control")
_GAP = Score("GAP", "gap", 1, "published_gap")
_ROLES = ("z_diff", "z_min_var", "mig", "disentanglement", "completeness", "informativeness")
_WORD_MODELS = ("model", "variant")

LAYOUTS = {
    "table1": TableLayout("Table 1: corpora", published="table1"),
    "table2": TableLayout("Table 2: reconstruction", ("name",), "corpus", _RECONSTRUCTION, "table2"),
    "table3": TableLayout("Table 3: similarity", ("name",), "dataset", (_SPEARMAN, _WEIGHTED), "table3"),
    "table4": TableLayout("Table 4: probing", ("name", "protocol"), "dataset", (_ACCURACY,), "table4"),
    "table5": TableLayout("Table 5: an interpolation by LlaMaVAE", published="paths"),
    "table6": TableLayout(
        "Table 6: smoothness",
        ("name",),
        "corpus",
        (
            Score("Smoothness", "smoothness", 2, "published_smoothness", "smoothness_matched"),
            Score("Distinct sentences", "distinct_sentences", 1),
            Score("Largest step ↓", "largest_step_share"),
            Score("Steadiness", "steadiness"),
            Score("Inner perplexity over the ends' ↓", "perplexity_ratio"),
        ),
        "table6",
    ),
    "table7": TableLayout("Table 7: traversal"),
    "table8": TableLayout("Table 8: definitions, Flow(tr)", _DEFINERS, None, _DEFINITIONS, "table8"),
    "table9": TableLayout("Table 9: definitions, Flow(all)", _DEFINERS, None, _DEFINITIONS, "table9"),
    "table10": TableLayout("Table 10: an interpolation by the other models"),
    "table11": TableLayout("Table 11: more interpolations"),
    "table12": TableLayout("Table 12: more interpolations"),
    "transfer": TableLayout("Transfer tasks", ("name", "protocol"), "dataset", (_ACCURACY, _SPEARMAN)),
    "disentanglement": TableLayout(
        "Disentanglement", ("name",), "corpus", tuple(_with_shuffled(name, name) for name in _ROLES)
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
        ),
    ),
    "embedalign/aer": TableLayout("Word alignment", (*_WORD_MODELS, "direction"), "pair", (_AER,), "aer"),
    "embedalign/lexsub": TableLayout("Lexical substitution", _WORD_MODELS, "ranking", (_GAP,), "lexsub"),
    "embedalign/senteval": TableLayout(
        "SentEval",
        _WORD_MODELS,
        "dataset",
        (_ACCURACY._replace(published="published_score"), Score("Pearson", "pearson", 1, "published_score")),
        "senteval",
    ),
    "embedalign/ablation": TableLayout("EmbedAlign-2's parts", _WORD_MODELS, None, (_AER, _GAP)),
    "embedalign/sts": TableLayout("Word representations: similarity", _WORD_MODELS, "dataset", (_SPEARMAN,)),
    "embedalign/probing": TableLayout(
        "Word representations: probing", (*_WORD_MODELS, "layer"), "dataset", (_ACCURACY,)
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
