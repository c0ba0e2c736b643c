"""eflomal, as a row beside our aligners. It samples without a seed, so its runs differ."""

import tempfile
from pathlib import Path

import numpy as np

from latentext.align.links import UNLINKED, Choices
from latentext.data.readers.links import read_links
from latentext.data.readers.parallel import ParallelText
from latentext.errors import LatentextError


def eflomal_choices(text: ParallelText, last: int) -> Choices:
    """Train on all of `text`, and give the choices in its last pairs."""
    try:
        from eflomal import Aligner
    except ImportError:
        raise LatentextError(
            "eflomal is not installed; run `./run pip install eflomal`, or remove it from embedalign.aligners"
        ) from None
    # Numbers in place of words, because eflomal splits at more kinds of space than we do.
    lines = [
        [" ".join(map(str, words)) for words in np.split(side.tokens, side.offsets[1:-1])] for side in text
    ]
    chosen = []
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, way)) for way in ("forward", "reverse")]
        Aligner().align(*lines, links_filename_fwd=files[0], links_filename_rev=files[1])
        for file, side, turned in zip(files, text.swapped(), (False, True), strict=True):
            starts = side.offsets[-last - 1 :] - side.offsets[-last - 1]
            chosen.append(np.full(starts[-1], UNLINKED, np.int32))
            for start, links in zip(
                starts, read_links(file, "pharaoh", 0, turned).sentences[-last:], strict=False
            ):
                for link in links:
                    chosen[-1][start + link.target] = link.source
    return Choices(*chosen)
