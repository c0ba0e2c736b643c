"""One side of a comparison. For each line of arguments that it reads, it prints a rate for a CPU second."""

import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

TOKENS = 10


def rate(count: int, work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return count / (time.process_time() - start)


def ctranslate2(folder: str) -> Callable[..., float]:
    """The bare decoder, after a prompt of one token."""
    from ctranslate2 import Generator

    generator = Generator(folder, compute_type="int8", intra_threads=1)
    lengths = {"min_length": TOKENS, "max_length": TOKENS, "include_prompt_in_result": False}

    def write(count: int, batch: int) -> None:
        for _ in range(count // batch):
            found = generator.generate_batch([["The"]] * batch, **lengths)
            assert all(len(each.sequences_ids[0]) == TOKENS for each in found)

    return lambda texts, batch: rate(len(texts) * TOKENS, lambda: write(len(texts), batch))


def decode(folder: str) -> Callable[..., float]:
    from latentext.vae.inference import TrainedAutoencoder
    from latentext.vae.options import DecodingOptions

    model = TrainedAutoencoder(Path(folder), "cpu", exact=False)
    model.network.decoder.stop_tokens = []  # so that both sides write as many tokens
    options = DecodingOptions(max_tokens=TOKENS - 1)  # the last step is the one that looks for the end
    warnings.simplefilter("ignore")

    def timed(texts: list[str], batch: int) -> float:
        means, model.batch_size = model.encode(texts), batch
        return rate(len(texts) * TOKENS, lambda: model.decode(means, options))

    return timed


def stock(folder: str) -> Callable[..., float]:
    """In float32, as it advises for a CPU. It would keep the float16 of sentence-t5's files."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(folder, device="cpu", model_kwargs={"dtype": "float32", "use_kernels": False})
    return lambda texts: rate(len(texts), lambda: model.encode(texts))


def encode(folder: str) -> Callable[..., float]:
    import latentext

    model = latentext.load(folder, "cpu")
    return lambda texts: rate(len(texts), lambda: model.encode(texts))


if __name__ == "__main__":
    side = globals()[sys.argv[1]](sys.argv[2])
    for line in sys.stdin:
        print(side(*json.loads(line)), flush=True)
