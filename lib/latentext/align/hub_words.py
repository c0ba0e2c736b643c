"""A Hugging Face model's hidden states, for text that is already split into words."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from latentext.errors import LatentextError
from latentext.runtime.products import for_inference
from latentext.storage.backbones import Backbone, loading

DEFAULT_MAX_TOKENS = 512
TOKENS_AT_ONCE = 1024


def depth_of(backbone: Backbone) -> int:
    from transformers import AutoConfig

    with loading(backbone) as folder:
        return AutoConfig.from_pretrained(folder).num_hidden_layers


class HubWords:
    """A word's vector is the mean of its subwords'. A sentence that is too long is read in pieces."""

    def __init__(self, backbone: Backbone, device: torch.device, layers: Sequence[int] | None = None) -> None:
        """Layer 0 is the embeddings, and -1 the last. By default all are kept."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        with loading(backbone) as folder:
            config, self.tokenizer = AutoConfig.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
            if config.is_encoder_decoder:
                raise LatentextError(
                    f"'{backbone.name}' needs a decoder's input; name a model like BERT or GPT"
                )
            depth = config.num_hidden_layers
            if any(not -depth - 1 <= layer <= depth for layer in layers or []):
                raise LatentextError(f"'{backbone.name}' has layers 0 to {depth}; choose one of those")
            self.layers = [layer % (depth + 1) for layer in layers or range(depth + 1)]
            # One more than needed, because some models normalise whatever their last layer is.
            config.num_hidden_layers = min(max(self.layers) + 1, depth)
            model = AutoModel.from_pretrained(
                folder, config=config, dtype=torch.float32, use_safetensors=True
            )
        self.model, self.size = for_inference(model.to(device).eval()), config.hidden_size
        self._turn = threading.Lock()  # neither a tokenizer nor a model promises to serve two threads
        self.subwords = lru_cache(2**17)(self._subwords)
        probe = self.tokenizer("a", return_special_tokens_mask=True)
        plain = [place for place, special in enumerate(probe["special_tokens_mask"]) if not special]
        self.opening, self.closing = probe["input_ids"][: plain[0]], probe["input_ids"][plain[-1] + 1 :]
        if not self.opening and self.tokenizer.bos_token_id is not None:
            self.opening = [self.tokenizer.bos_token_id]  # GPT-2's first state is huge, whatever the token
        positions = getattr(config, "max_position_embeddings", None) or DEFAULT_MAX_TOKENS
        self.room = min(positions, self.tokenizer.model_max_length) - len(self.opening) - len(self.closing)

    def _subwords(self, word: str) -> list[int]:
        tokens = self.tokenizer(f" {word}", add_special_tokens=False, verbose=False)["input_ids"]
        return tokens[: self.room] or [self.tokenizer.unk_token_id or 0]

    def words(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """[words, layers, size] for each sentence."""
        found: list[list[np.ndarray]] = [[] for _ in sentences]
        with self._turn:
            pieces = [(row, piece) for row, words in enumerate(sentences) for piece in self._pieces(words)]
            all_states = self._run([piece for _, piece in pieces], None)
        for (row, _), states in zip(pieces, all_states, strict=True):
            found[row].append(states)
        nothing = np.zeros((0, len(self.layers), self.size), np.float32)
        return [np.concatenate([nothing, *parts]) for parts in found]

    def at_token(self, sentences: Sequence[Sequence[str]], place: int) -> np.ndarray:
        """[sentences, layers, size] at the first token (0) or the last (-1) of each one's first piece."""
        with self._turn:
            return np.stack(self._run([next(self._pieces(words or ["."])) for words in sentences], place))

    def _pieces(self, words: Sequence[str]) -> Iterator[list[list[int]]]:
        piece: list[list[int]] = []
        size = 0
        for tokens in map(self.subwords, words):
            if size + len(tokens) > self.room:
                yield piece
                piece, size = [], 0
            piece.append(tokens)
            size += len(tokens)
        if piece:
            yield piece

    @torch.no_grad()
    def _run(self, pieces: list[list[list[int]]], place: int | None) -> list[np.ndarray]:
        tokens = [
            torch.tensor([*self.opening, *(t for word in piece for t in word), *self.closing])
            for piece in pieces
        ]
        waiting, found = sorted(range(len(pieces)), key=lambda row: -len(tokens[row])), {}
        while waiting:
            count = max(1, TOKENS_AT_ONCE // len(tokens[waiting[0]]))
            rows, waiting = waiting[:count], waiting[count:]
            batch = pad_sequence([tokens[row] for row in rows], batch_first=True, padding_value=-1).to(
                self.model.device
            )
            output = self.model(
                batch.clamp(min=0), attention_mask=(batch >= 0).long(), output_hidden_states=True
            )
            states = torch.stack([output.hidden_states[layer] for layer in self.layers], dim=2).cpu().numpy()
            for row, each in zip(rows, states, strict=True):
                if place is None:
                    sizes = np.array([len(word) for word in pieces[row]])
                    sums = np.add.reduceat(each[len(self.opening) :][: sizes.sum()], sizes.cumsum() - sizes)
                    found[row] = sums / sizes[:, None, None].astype(np.float32)
                else:
                    found[row] = each[: len(tokens[row])][place].copy()
        return [found[row] for row in range(len(pieces))]
