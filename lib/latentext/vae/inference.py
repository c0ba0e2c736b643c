"""A trained network behind the `Autoencoder` interface: texts and arrays in and out, in batches."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from latentext.errors import CutOffWarning, LatentextError, warn_caller
from latentext.interfaces import Likelihood, Posterior
from latentext.runtime.progress import progress
from latentext.storage.folder import AUTOENCODER
from latentext.training.devices import choose_device, inference_dtype
from latentext.vae import generation
from latentext.vae.description import read_description
from latentext.vae.fast.inference import speed_up
from latentext.vae.fast.int8 import Int8Matrix
from latentext.vae.folder import read_network
from latentext.vae.options import DecodingOptions
from latentext.vae.readability import unreadable

ENCODE_BATCH = 2048
DECODE_BATCH, SMALL_DECODER_BATCH = 100, 250
"""A batch takes as many steps as its longest sentence, and each step reads every weight."""
SMALL_DECODER = 200_000_000
"""Weights. A larger decoder's cache would need gigabytes for the larger batch."""
LONGEST_OUTPUT = 10_000
"""In tokens, whatever `max_tokens` allows: an LSTM that repeats itself would never stop."""
BEAM_LOGITS = 2**24
"""Beams times vocabulary. `SURE_BEAMS` are allowed even where that is more."""
SURE_BEAMS = 1024
BLANK_TOLERANCE = 1e-5


class TrainedAutoencoder:
    """Threads take turns, a batch at a time: a stock tokenizer keeps state during a call."""

    def __init__(
        self, folder: Path, device: str = "auto", batch_size: int | None = None, exact: bool = True
    ) -> None:
        """In float32. Without `exact`, in 8 bits on a CPU if `int8` is set, and in bfloat16 on a GPU."""
        self.description = read_description(folder)
        place = choose_device(device)
        dtype = torch.float32 if exact else inference_dtype(place)
        self.network = read_network(folder, self.description.blueprint, place, dtype)
        is_small = sum(weight.numel() for weight in self.network.decoder.parameters()) < SMALL_DECODER
        self.batch_size = batch_size or (SMALL_DECODER_BATCH if is_small else DECODE_BATCH)
        self.trained_tensors = self.network.trained_tensors()  # as stored, for saving
        speed_up(self.network, exact)
        in_int8 = any(isinstance(layer, Int8Matrix) for layer in self.network.modules())
        self.rounds = in_int8 or dtype != torch.float32
        self.latent_size = self.network.settings.latent_size
        self.meaning_size = self.network.settings.meaning_size
        self.weights_sha256: str | None = AUTOENCODER.read_description(folder).get("weights_sha256")
        self._turn = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_turn": None}  # a lock cannot be copied

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_turn": threading.RLock()}

    @contextmanager
    def working(self) -> Iterator[None]:
        """For using the network's parts directly, a batch at a time."""
        with self._turn, self.network.precision(), torch.no_grad():
            yield

    def refuse_long_outputs(self, texts: Sequence[str], limit: int, part: str) -> None:
        with self._turn:
            _refuse_long(texts, [len(tokens) for tokens in self.network.decoder.tokenize(texts)], limit, part)

    def fits(self, texts: Sequence[str]) -> list[bool]:
        with self._turn:
            return self.network.fits(list(texts))

    def can_encode(self, text: str, share: float = 1.0) -> bool:
        """Within this share of the encoder's limit."""
        with self._turn:
            return self.network.encoder.lengths([text])[0] <= share * self.network.encoder.max_tokens

    def can_read(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, whether the encoder knows most of its letters."""
        with self._turn:
            return np.logical_not(unreadable(self.network.encoder, texts))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.posterior(texts).mean

    def posterior(self, texts: Sequence[str], batch_size: int | None = None) -> Posterior:
        encoder = self.network.encoder
        with self._turn:
            _refuse_long(texts, encoder.lengths(texts), encoder.max_tokens, "encoder")
        mean, log_variance = np.empty((2, len(texts), self.latent_size), dtype=np.float32)
        for rows in _batches(len(texts), ENCODE_BATCH, "encoding"):
            mean[rows], log_variance[rows] = self._posterior_of_batch(texts[rows], batch_size)
        if blank := [row for row, text in enumerate(texts) if not text]:
            mean[blank] = self._blank_vector  # exactly, whatever else was in the batch
        return Posterior(mean, log_variance)

    @torch.no_grad()
    def _posterior_of_batch(self, texts: Sequence[str], batch_size: int | None = None) -> Posterior:
        with self._turn, self.network.precision():
            gaussian = self.network.posterior(texts, self.network.encoder(texts, batch_size))
        return Posterior(*(part.cpu().numpy() for part in gaussian))

    @cached_property
    def _blank_vector(self) -> np.ndarray:
        return self._posterior_of_batch([""]).mean[0]

    def is_blank(self, latents: np.ndarray) -> np.ndarray:
        """Which vectors are the one that a blank sentence is given. It decodes to a blank."""
        return (np.abs(latents - self._blank_vector) <= BLANK_TOLERANCE).all(axis=-1)

    @torch.no_grad()
    def score(self, texts: Sequence[str], latents: np.ndarray) -> Likelihood:
        network = self.network
        codes = self._as_tensor(latents)
        if len(codes) != len(texts):
            raise LatentextError(f"{len(texts)} sentences but {len(codes)} latent vectors; give one for each")
        with self._turn:
            targets = network.decoder.tokenize(texts)
        _refuse_long(texts, [len(tokens) for tokens in targets], network.decoder.max_tokens, "decoder")
        loss = np.empty(len(texts))
        for rows in _batches(len(texts), self.batch_size, "scoring"):
            with self._turn, network.precision():
                loss[rows] = network.decoder.sentence_losses(codes[rows], targets[rows]).cpu().numpy()
        return Likelihood(loss, np.array([len(tokens) + 1 for tokens in targets], dtype=int))

    def decode(
        self, latents: np.ndarray, options: DecodingOptions | None = None, first_row: int = 0
    ) -> list[str]:
        """Row i samples with the seed and `first_row` + i, so a stream may be decoded in pieces."""
        return list(self.decode_stream([latents], options or DecodingOptions(), first_row))

    def decode_stream(
        self, pieces: Iterable[np.ndarray], options: DecodingOptions, first_row: int = 0
    ) -> Iterator[str]:
        """As `decode` of all the pieces' rows, with one piece in memory and one warning at the end."""
        limit, done, cut = self.output_limit(options), 0, 0
        self._refuse_wide_search(options.beams)
        for latents in pieces:
            sentences, newly_cut = self._decode_piece(latents, limit, options, first_row + done)
            done, cut = done + len(latents), cut + newly_cut
            yield from sentences
        if cut:
            warn_caller(CutOffWarning(cut, done, limit))

    def output_limit(self, options: DecodingOptions) -> int:
        limit, room = options.max_tokens or self.network.settings.max_tokens, self.network.decoder.max_tokens
        if limit > room:
            raise LatentextError(f"the decoder has room for {room} tokens; lower max_tokens")
        return min(limit, LONGEST_OUTPUT)

    def longest_to_rewrite(self, options: DecodingOptions) -> int | None:
        """A longer sentence would come back cut. Whoever gives `max_tokens` has chosen where to cut."""
        return None if options.max_tokens else self.output_limit(options)

    def _refuse_wide_search(self, beams: int) -> None:
        most = max(BEAM_LOGITS // len(self.network.decoder.head()[0]), SURE_BEAMS)
        if beams > most:
            raise LatentextError(f"this model's vocabulary allows at most {most:,} beams; lower beams")

    @torch.inference_mode()
    def _decode_piece(
        self, latents: np.ndarray, limit: int, options: DecodingOptions, first_row: int
    ) -> tuple[list[str], int]:
        """The sentences, and how many were cut off."""
        decoder, codes, blank = self.network.decoder, self._as_tensor(latents), self.is_blank(latents)
        order = [row for row in decoder.decoding_order(codes) if not blank[row]]
        sentences, cut = [""] * len(codes), 0
        for part in _batches(len(order), max(self.batch_size // options.beams, 1), "decoding"):
            rows = order[part]
            with self._turn, self.network.precision():
                found = self._generate(codes[rows], limit, options, [first_row + row for row in rows])
                for row, (tokens, ended) in zip(rows, found, strict=True):
                    sentences[row], cut = decoder.detokenize(tokens), cut + (not ended)
        return sentences, cut

    def _generate(
        self, codes: torch.Tensor, limit: int, options: DecodingOptions, rows: Sequence[int]
    ) -> list[generation.Generated]:
        decoder = self.network.decoder
        if options.beams > 1:
            return generation.beam_search(decoder, codes, limit, options.beams)
        if not options.samples:
            return generation.greedy(decoder, codes, limit)
        generators = [np.random.default_rng([options.seed, row]) for row in rows]
        temperature = options.temperature or 1.0
        return generation.sample(decoder, codes, limit, generators, temperature, options.top_k, options.top_p)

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
