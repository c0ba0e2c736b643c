"""A Hugging Face model's hidden states, for text that is already split into words."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from latentext.errors import LatentextError
from latentext.runtime.products import for_inference
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading

DEFAULT_MAX_TOKENS = 512
TOKENS_AT_ONCE = 1024
Piece = list[list[int]]
"""The tokens of each of some words, which fit into the model together."""


def depth_of(backbone: Backbone) -> int:
    from transformers import AutoConfig

    with loading(backbone) as folder:
        return AutoConfig.from_pretrained(folder).num_hidden_layers


class HubWords:
    """A word's vector is the mean of its subwords'. A sentence that is too long is read in pieces."""

    def __init__(
        self,
        backbone: Backbone,
        device: torch.device,
        layers: Sequence[int] | None = None,
        tuned: Mapping[str, np.ndarray] | None = None,
        trainable: bool = False,
    ) -> None:
        """Layer 0 is the embeddings, and -1 the last. By default all are kept. `tuned` replaces weights."""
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
            # One more than needed, because some models normalise whatever their last layer is. BERT does not.
            spare = config.model_type != "bert" or not max(self.layers)
            config.num_hidden_layers = min(max(self.layers) + spare, depth)
            model = AutoModel.from_pretrained(folder, config=config, dtype=torch.float32, **SAFE_LOADING)
        weights = model.state_dict()
        for name, array in (tuned or {}).items():
            if name not in weights or weights[name].shape != array.shape:
                raise LatentextError(f"the tuned weights do not fit '{backbone.name}'; tune it again")
            weights[name].copy_(torch.from_numpy(array))
        model.to(device).eval()
        self.model, self.size = model if trainable else for_inference(model), config.hidden_size
        self.turn = threading.Lock()  # neither a tokenizer nor a model promises to serve two threads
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

    @torch.no_grad()
    def words(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """[words, layers, size] for each sentence."""
        return [each.cpu().numpy() for each in self.word_tensors(sentences)]

    def word_tensors(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """As `words`, on the model's device and with any gradient."""
        with self.turn:
            pieces = [(row, piece) for row, words in enumerate(sentences) for piece in self._pieces(words)]
            means = {
                number: word_means(states[len(self.opening) :], pieces[number][1])
                for number, states in self._token_states([piece for _, piece in pieces])
            }
        found = [[torch.zeros(0, len(self.layers), self.size, device=self.model.device)] for _ in sentences]
        for number, (row, _) in enumerate(pieces):
            found[row].append(means.pop(number))
        return [torch.cat(parts) for parts in found]

    @torch.no_grad()
    def tokens(self, sentences: Sequence[Sequence[str]]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each sentence, its [subwords, layers, size], and the subword at which each word starts."""
        with self.turn:
            pieces = [(row, piece) for row, words in enumerate(sentences) for piece in self._pieces(words)]
            states = dict(self._token_states([piece for _, piece in pieces]))
        found = [[np.zeros((0, len(self.layers), self.size), np.float32)] for _ in sentences]
        sizes = [[0] for _ in sentences]
        for number, (row, piece) in enumerate(pieces):
            found[row].append(states.pop(number)[len(self.opening) :][: sum(map(len, piece))].cpu().numpy())
            sizes[row] += map(len, piece)
        return [(np.concatenate(each), np.cumsum(size)[:-1]) for each, size in zip(found, sizes, strict=True)]

    @torch.no_grad()
    def at_token(self, sentences: Sequence[Sequence[str]], place: int) -> np.ndarray:
        """[sentences, layers, size] at the first token (0) or the last (-1) of each one's first piece."""
        with self.turn:
            pieces = [next(self._pieces(words or ["."])) for words in sentences]
            found = {row: states[place].cpu().numpy().copy() for row, states in self._token_states(pieces)}
        return np.stack([found[row] for row in range(len(pieces))])

    def _pieces(self, words: Sequence[str]) -> Iterator[Piece]:
        piece: Piece = []
        size = 0
        for tokens in map(self.subwords, words):
            if size + len(tokens) > self.room:
                yield piece
                piece, size = [], 0
            piece.append(tokens)
            size += len(tokens)
        if piece:
            yield piece

    def _token_states(self, pieces: list[Piece]) -> Iterator[tuple[int, Tensor]]:
        """Each piece's number and its [tokens, layers, size], longest first."""
        tokens = [
            torch.tensor([*self.opening, *(t for word in piece for t in word), *self.closing])
            for piece in pieces
        ]
        waiting = sorted(range(len(pieces)), key=lambda row: -len(tokens[row]))
        while waiting:
            count = max(1, TOKENS_AT_ONCE // len(tokens[waiting[0]]))
            rows, waiting = waiting[:count], waiting[count:]
            batch = pad_sequence([tokens[row] for row in rows], batch_first=True, padding_value=-1).to(
                self.model.device
            )
            output = self.model(
                batch.clamp(min=0), attention_mask=(batch >= 0).long(), output_hidden_states=True
            )
            states = torch.stack([output.hidden_states[layer] for layer in self.layers], dim=2)
            yield from ((row, each[: len(tokens[row])]) for row, each in zip(rows, states, strict=True))


def word_means(states: Tensor, words: Piece) -> Tensor:
    """`states` start at the first word's first token."""
    sizes = torch.tensor([len(word) for word in words], device=states.device)
    owners = torch.arange(len(words), device=states.device).repeat_interleave(sizes)
    sums = states.new_zeros(len(words), *states.shape[1:]).index_add(0, owners, states[: len(owners)])
    return sums / sizes[:, None, None]
