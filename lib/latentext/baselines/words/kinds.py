"""Finds the network class of a config entry."""

from pathlib import Path

from latentext.baselines.words import bayesian, elmo, skipgram, translation
from latentext.errors import LatentextError
from latentext.representations.base import WordNetwork
from latentext.runtime.own_code import own_definition

MODULES = {"skipgram": skipgram, "bayesian-skipgram": bayesian, "translation": translation, "elmo": elmo}


def network_class(kind: str, own_file: Path | None) -> type[WordNetwork]:
    """`own_file` comes from the config, never from a model's folder, which must run no code."""
    if kind != "own":
        return MODULES[kind].Network
    if own_file is None:
        raise LatentextError(
            "a representation of your own opens only through the config entry that names its file"
        )
    found = own_definition(own_file, "Network")
    if not (isinstance(found, type) and issubclass(found, WordNetwork)) or found.__abstractmethods__:
        raise LatentextError(f"{own_file} must define `Network`, a WordNetwork with `layers` and `loss`")
    return found
