from latentext.baselines.words.base import WordNetwork

__all__ = ["WordNetwork"]
