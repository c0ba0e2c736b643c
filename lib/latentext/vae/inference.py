"""A trained network behind the `Autoencoder` interface: texts and arrays in and out, in batches."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from latentext.errors import CutOffWarning, LatentextError
from latentext.interfaces import Likelihood, Posterior
from latentext.runtime.progress import progress
from latentext.training.devices import choose_device, inference_dtype
from latentext.vae import generation
from latentext.vae.description import read_description
from latentext.vae.fast.int8 import use_int8
from latentext.vae.folder import read_network
from latentext.vae.options import DecodingOptions

ENCODE_BATCH = 2048
DECODE_BATCH = 100


class TrainedAutoencoder:
    def __init__(self, folder: Path, device: str = "auto", batch_size: int = DECODE_BATCH) -> None:
        self.batch_size = batch_size
        self.description = read_description(folder)
        place = choose_device(device)
        self.network = read_network(folder, self.description.blueprint, place, inference_dtype(place))
        use_int8(self.network, for_training=False)
        self.latent_size = self.network.settings.latent_size

    def fits(self, texts: Sequence[str]) -> list[bool]:
        return self.network.fits(list(texts))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.posterior(texts).mean

    @torch.no_grad()
    def posterior(self, texts: Sequence[str]) -> Posterior:
        network = self.network
        _refuse_long(texts, network.encoder.lengths(texts), network.encoder.max_tokens, "encoder")
        mean, log_variance = np.empty((2, len(texts), self.latent_size), dtype=np.float32)
        for rows in _batches(len(texts), ENCODE_BATCH, "encoding"):
            with network.precision():
                gaussian = network.posterior(texts[rows], network.encoder(texts[rows]))
            mean[rows], log_variance[rows] = gaussian.mean.cpu().numpy(), gaussian.log_variance.cpu().numpy()
        return Posterior(mean, log_variance)

    @torch.no_grad()
    def score(self, texts: Sequence[str], latents: np.ndarray) -> Likelihood:
        network = self.network
        codes = self._as_tensor(latents)
        if len(codes) != len(texts):
            raise LatentextError(f"{len(texts)} sentences but {len(codes)} latent vectors; give one for each")
        targets = network.decoder.tokenize(texts)
        _refuse_long(texts, [len(tokens) for tokens in targets], network.decoder.max_tokens, "decoder")
        loss = np.empty(len(texts))
        for rows in _batches(len(texts), self.batch_size, "scoring"):
            with network.precision():
                loss[rows] = network.decoder.sentence_losses(codes[rows], targets[rows]).cpu().numpy()
        return Likelihood(loss, np.array([len(tokens) + 1 for tokens in targets], dtype=int))

    @torch.inference_mode()
    def decode(
        self, latents: np.ndarray, options: DecodingOptions | None = None, first_row: int = 0
    ) -> list[str]:
        """Row i samples with the seed and `first_row` + i, so a stream may be decoded in pieces."""
        options = options or DecodingOptions()
        decoder, codes = self.network.decoder, self._as_tensor(latents)
        limit = options.max_tokens or self.network.settings.max_tokens
        if limit > decoder.max_tokens:
            raise LatentextError(f"the decoder has room for {decoder.max_tokens} tokens; lower max_tokens")
        order = decoder.decoding_order(codes)
        generated: dict[int, generation.Generated] = {}
        for part in _batches(len(codes), max(self.batch_size // options.beams, 1), "decoding"):
            rows = order[part]
            with self.network.precision():
                found = self._generate(codes[rows], limit, options, [first_row + row for row in rows])
            generated |= zip(rows, found, strict=True)
        if cut := sum(not sentence.ended for sentence in generated.values()):
            warnings.warn(CutOffWarning(cut, len(codes), limit), stacklevel=2)
        return [decoder.detokenize(generated[row].tokens) for row in range(len(codes))]

    def _generate(
        self, codes: torch.Tensor, limit: int, options: DecodingOptions, rows: Sequence[int]
    ) -> list[generation.Generated]:
        decoder = self.network.decoder
        if options.beams > 1:
            return generation.beam_search(decoder, codes, limit, options.beams)
        if not options.samples:
            return generation.greedy(decoder, codes, limit)
        draws = [np.random.default_rng([options.seed, row]).random(limit + 1) for row in rows]
        uniforms = torch.tensor(np.stack(draws), dtype=torch.float32, device=codes.device)
        temperature = options.temperature or 1.0
        return generation.sample(decoder, codes, limit, uniforms, temperature, options.top_k, options.top_p)

    def _as_tensor(self, latents: np.ndarray) -> torch.Tensor:
        if latents.ndim != 2 or latents.shape[1] != self.latent_size:
            raise LatentextError(
                f"latent vectors have shape {latents.shape}; this model needs (sentences, {self.latent_size})"
            )
        codes = torch.tensor(np.ascontiguousarray(latents), dtype=torch.float32)
        if not codes.isfinite().all():
            row = int((~codes.isfinite()).any(dim=1).nonzero()[0])
            raise LatentextError(f"latent vector {row + 1} holds NaN or infinity; give finite numbers")
        return codes.to(self.network.device)


def _batches(count: int, size: int, label: str) -> Iterator[slice]:
    for start in progress(range(0, count, size), label, unit="batch"):
        yield slice(start, start + size)


def _refuse_long(texts: Sequence[str], lengths: Sequence[int], limit: int, part: str) -> None:
    for text, length in zip(texts, lengths, strict=True):
        if length > limit:
            raise LatentextError(
                f"{text[:40]!r}... has {length} tokens and the {part} takes {limit}; split it into sentences"
            )
