"""Reads GloVe, word2vec and fastText files, through gensim."""

import re
import struct
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from latentext.data.readers.lines import open_bytes, read_lines
from latentext.errors import LatentextError, first_line

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)


def load_word_vectors(path: Path, limit: int | None = None) -> "KeyedVectors":
    """The format is told from the content. `limit` keeps a file's first words, which are its commonest."""
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    with open_bytes(path) as opened:
        start = opened.stream.read(1 << 16)
    if start.startswith(b"\x80"):
        raise LatentextError(
            f"{path} is a pickle, which is never loaded; export it with save_word2vec_format"
        )
    if start.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        raise LatentextError(f"{path} starts with a byte-order mark; save it as UTF-8 without one")
    header = re.match(rb"\d+ \d+ *\r?\n", start)
    binary = bool(header and not re.match(rb"\S+( [-+.\deEnaif]+)+ *\r?(\n|$)", start[header.end() :]))
    try:
        if start.startswith(_FASTTEXT_MAGIC):
            vectors = load_facebook_vectors(str(path.absolute()))
        else:
            vectors = KeyedVectors.load_word2vec_format(
                str(path.absolute()),
                binary=binary,
                no_header=not header,
                limit=limit,
                # The word2vec program cuts long words in the middle of a character.
                unicode_errors="replace" if binary else "strict",
            )
    except (ValueError, TypeError, EOFError, AssertionError, struct.error) as error:
        if isinstance(error, UnicodeError):
            deque(read_lines(path), maxlen=0)  # raises, with the line
        raise LatentextError(
            f"{path} is truncated or not a GloVe, word2vec or fastText file ({first_line(error)}); "
            "each line holds a word and its numbers, separated by single spaces"
        ) from None
    if not vectors.vectors.size or not np.isfinite(vectors.vectors).all():
        raise LatentextError(f"{path} holds no vectors, or NaN or infinity among them; get a complete copy")
    return vectors
