"""A stand-in for a pretrained writer, which a tiny random one cannot be."""

from latentext.api import model
from latentext.storage.backbones import fetch
from latentext.vae.editing.writer import Writer

SWAPS = [
    ("bad", "good"),
    ("good", "bad"),
    ("tea", "bed"),
    ("now", "again"),
    (" is ", " is 7 "),
    ("owls", "red sea"),
]


def use_swapping_writer(set_attribute, folder):
    """Its drafts are equally likely, so the editor has to choose among them by itself."""

    def drafts(self, prompt, sentences, bonuses):
        plain = [" ".join(text.split()) for text in sentences]
        return [{text.replace(*swap): -1.0 for swap in SWAPS if swap[0] in text} for text in plain]

    set_attribute(model, "fetch", lambda name: fetch(str(folder)))
    set_attribute(Writer, "drafts", drafts)
