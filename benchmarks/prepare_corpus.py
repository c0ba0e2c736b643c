"""CPU time and peak memory of preparing a corpus: python -m benchmarks.prepare_corpus --sentences 1500000"""

import csv
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import typer

from latentext.data.build.corpus import build_corpus
from latentext.data.readers.sentences import read_items
from latentext.data.settings import CorpusSettings


def write_sample(path: Path, sentences: int) -> None:
    """Random sentences of 12 words on average, as in the paper's Wikipedia, many of them quoted."""
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyzé", k=5)) for _ in range(50_000)]
    words += [f"{word}," for word in words[:4000]]
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "text"])
        for row in range(sentences):
            table.writerow([row, " ".join(generator.choices(words, k=generator.randint(4, 20)))])


def report(step: str, count: int, start: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{step}: {count:,} sentences, {time.process_time() - start:.1f} CPU s, peak {peak:.0f} MB")


def main(sentences: int = 1_500_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample.csv")
        write_sample(path, sentences)
        start = time.process_time()
        report("stream", sum(1 for _ in read_items(path)), start)
        start = time.process_time()
        sizes = build_corpus(CorpusSettings(path=str(path)), path, Path(folder, "corpus"))
        report("prepare", sum(sizes.values()), start)


if __name__ == "__main__":
    typer.run(main)
