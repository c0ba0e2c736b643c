"""LangVAE's side of the benchmark. It runs in LangVAE's environment, and so imports nothing of ours.

It follows LangVAE's README: sentences sorted by length, cached encodings, AdamW, and the sizes below.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from langvae import LangVAE
from langvae.data_conversion.tokenization import TokenizedDataSet, collate_sparse_fn
from langvae.decoders import SentenceDecoder
from langvae.encoders import SentenceEncoder
from pythae.models.vae import VAEConfig

MAX_TOKENS = 32
LATENT_SIZE = 128


def build(job: dict[str, Any]) -> LangVAE:
    torch.manual_seed(0)
    decoder = SentenceDecoder(job["decoder"], LATENT_SIZE, MAX_TOKENS)
    # It loads a checkpoint's own bfloat16, which most CPUs emulate.
    decoder.decoder.float()
    decoder.context_hidden.float()
    decoder.pkv_dtype = torch.float32
    encoder = SentenceEncoder(job["encoder"], LATENT_SIZE, decoder.tokenizer, caching=True)
    return LangVAE(VAEConfig(latent_dim=LATENT_SIZE), encoder, decoder)


def batches(model: LangVAE, sentences: list[str], size: int) -> list[Any]:
    data = TokenizedDataSet(sentences, model.decoder.tokenizer, MAX_TOKENS)
    return list(torch.utils.data.DataLoader(data, batch_size=size, collate_fn=collate_sparse_fn))


def main(job: dict[str, Any]) -> dict[str, Any]:
    torch.set_flush_denormal(True)
    model, size = build(job), job["batch_size"]
    steps = batches(model, sorted(job["train"], key=len, reverse=True), size)
    # Untimed: this sizes the lazy layers and compiles the loss, which it does again for a second length.
    for batch in steps[:: len(steps) - 1]:
        model(batch).loss.backward()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)

    model.train()
    start = time.process_time()
    for batch in steps * job["epochs"]:
        optimizer.zero_grad()
        model(batch).loss.backward()
        optimizer.step()
    training_seconds = time.process_time() - start

    model.eval()
    with torch.no_grad():
        encoded = [
            model.encoder(batch["data"]).embedding for batch in batches(model, job["validation"], size)
        ]
        decoding_seconds = {}
        for at_once in job["decoding_batches"]:
            start = time.process_time()
            outputs = [
                text for mean in torch.cat(encoded).split(at_once) for text in model.decode_sentences(mean)
            ]
            decoding_seconds[at_once] = time.process_time() - start
    with tempfile.TemporaryDirectory() as folder:
        model.save(folder)
        stored = sum(file.stat().st_size for file in Path(folder).iterdir())
    return {
        "training_seconds": training_seconds,
        "decoding_seconds": decoding_seconds,
        "checkpoint_bytes": stored,
        # Batches of one length never show it an end, so it is told where each sentence stops.
        "outputs": [
            " ".join(output.split()[: len(sentence.split())])
            for output, sentence in zip(outputs, job["validation"], strict=True)
        ],
    }


if __name__ == "__main__":
    print(json.dumps(main(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))))
