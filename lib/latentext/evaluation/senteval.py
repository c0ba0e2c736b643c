"""The public import path of `SentEvalAdapter`."""

from latentext.evaluation.spaces.senteval import SentEvalAdapter

__all__ = ["SentEvalAdapter"]
