"""Opens the aligners of the AER table, and says what their rows say about them."""

from pathlib import Path
from typing import Any

from latentext.align.counts.folder import restore_counts
from latentext.align.eflomal import eflomal_choices
from latentext.align.folder import ALIGNER_FILE, StoredCounts, about_embedalign, read_aligner
from latentext.align.links import Choices
from latentext.data.build.pairs import whole_text
from latentext.data.readers.parallel import ParallelText
from latentext.storage.files import read_record


def aligner_choices(
    model: Path, gold: Path, text: ParallelText, device: str
) -> tuple[Choices, dict[str, Any]]:
    """`model` is an aligner.json, or for eflomal the pair.json."""
    if model.name != ALIGNER_FILE:
        about = {
            "corpus": read_record(model)["source"],
            "recipe": "eflomal's defaults",
            "note": "samples without a seed",
        }
        return eflomal_choices(whole_text(model.parent, gold), len(text.source)), about
    folder, stored, arrays = read_aligner(model)
    if isinstance(stored, StoredCounts):
        counts = restore_counts(folder, stored, arrays)
        counts.device = device
        return counts.choose(text, "union"), {
            "corpus": stored.corpora[0],
            "recipe": stored.settings.describe(),
        }

    from latentext.align.embedalign.folder import has_weights, restore_embedalign

    neural = restore_embedalign(folder, stored, arrays, "aer", device, gold.parent.name)
    chosen = (
        "validation AER"
        if has_weights(arrays, "aer")
        else "the validation bound, for lack of validation links"
    )
    choices = neural.choose(text)
    return choices, about_embedalign([stored]) | {"note": f"checkpoint chosen by {chosen}"}
