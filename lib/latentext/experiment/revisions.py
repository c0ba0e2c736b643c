"""Which code made a result. It is a part of the result's key."""

from latentext.runtime.installation import source_digest

REVISIONS = {
    "build_corpus": 2,
    "build_dictionary": 2,
    "build_pair": 3,
    "build_gold": 3,
    "train_autoencoder": 1,
    "train_stand_in_vectors": 1,
    "fine_tune": 2,
    "train_flow": 1,
    "train_counts": 1,
    "train_embedalign": 1,
    "train_representation": 1,
}
"""Raise a rule's number when it computes something else from the same settings and inputs. Users' results
of that rule are then made again. tests/workflow/test_revisions.py notices a number that was not raised."""


def computation(rule: str, kind: str) -> str:
    """Scores and tables are cheap enough to make again after any edit of the code below them."""
    if kind in ("prepare", "train"):
        return f"revision {REVISIONS[rule]}"
    if kind == "score":
        return source_digest("api", "cli", "experiment", "report")
    return source_digest("api", "cli") if kind == "report" else ""
