"""Whether a model keeps a sentence's words and their order, and has varied neighbours on its topic."""

import itertools
import random
from pathlib import Path

import numpy as np
import typer

import latentext
from latentext.data.build.corpus import read_split
from latentext.metrics.bleu import bleu4_statistics, corpus_bleu4, exact_match
from latentext.storage.backbones import fetch
from latentext.vae.encoders import SentenceTransformerEncoder

ACTORS = ["cat", "dog", "teacher", "student", "predator", "farmer", "whale", "shark", "doctor", "child"]
FRAMES = [
    "the {} chased the {}",
    "the {} is bigger than the {}",
    "the {} was followed by the {}",
    "the {} gave food to the {}",
    "in winter the {} often protects the {} from the cold",
]
TOPIC_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def main(model: Path, sentences: Path, reconstructed: int | None = None, traversed: int = 20) -> None:
    """SENTENCES is a split of the workflow's corpus. All are reconstructed, unless a number is given."""
    loaded, texts = latentext.load(model, exact=True), read_split(sentences)
    if references := texts[:reconstructed]:
        outputs = loaded.reconstruct(references)
        bleu, exact = (
            corpus_bleu4(bleu4_statistics(references, outputs)),
            exact_match(references, outputs).mean(),
        )
        print(f"{len(references):,} sentences: BLEU-4 {bleu:.3f}, {exact:.1%} exact")

    scenes = random.Random(0).sample(list(itertools.product(FRAMES, itertools.combinations(ACTORS, 2))), 100)
    swapped = [frame.format(*order) for frame, pair in scenes for order in (pair, pair[::-1])]
    both = exact_match(swapped, loaded.reconstruct(swapped)).reshape(-1, 2).all(axis=1)
    print(f"100 pairs with their two actors swapped: both sentences come back exactly in {both.sum()}")

    centres = texts[:traversed]
    neighbours = loaded.traverse(centres)
    distinct = [len(set(own) - {centre}) for centre, own in zip(centres, neighbours, strict=True)]
    print(f"{len(centres)} traversals: {np.mean(distinct):.1f} distinct neighbours of ten, besides the input")
    encoder = SentenceTransformerEncoder(fetch(TOPIC_MODEL)).eval().requires_grad_(False)
    inputs, around = encoder(centres), encoder(list(itertools.chain(*neighbours))).unflatten(0, (-1, 10))
    cosines = around @ inputs.T  # [inputs, neighbours, inputs]
    own = np.mean([cosines[row, :, row].mean() for row in range(len(centres))])
    nearest = np.mean([(cosines[row].argmax(dim=1) == row).float().mean() for row in range(len(centres))])
    print(
        f"  by {TOPIC_MODEL}, their cosine with their input is {own:.2f}, and {cosines.mean():.2f} with any; "
        f"{nearest:.0%} are nearest to their own"
    )
    print(f"  {centres[0]}", *neighbours[0], sep="\n    ")


if __name__ == "__main__":
    typer.run(main)
