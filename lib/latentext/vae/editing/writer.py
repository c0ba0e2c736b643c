"""A pretrained language model that copies a sentence, takes another word at one place, and finishes it.

It has the sentence before it as it writes, so it keeps the other words and mends those that must agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import regex
import torch

from latentext.data.readers.sentences import clean
from latentext.runtime.progress import progress
from latentext.storage.backbones import Backbone
from latentext.vae.fast.inference import plain_language_model, run_plain
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.injection import PrefixRecorder
from latentext.vae.language_model import attention_span

LONGEST, TOKENS_AT_ONCE = 128, 256
_WORD = regex.compile(r" ?[\p{L}\p{M}]+|'\p{Ll}+")
Pairs = Sequence[tuple[str, str]]
Rows = list[list[int]]


@dataclass
class Draft:
    row: int
    last: int  # the place of its last token, counted from the prompt's end
    tokens: list[int]
    likelihood: float


class Writer:
    def __init__(self, backbone: Backbone, autoencoder: TrainedAutoencoder) -> None:
        """It runs where the autoencoder does, and as exactly."""
        self.autoencoder, self.device = autoencoder, autoencoder.network.device
        pretrained, self.head = plain_language_model(backbone, autoencoder.network, autoencoder.rounds)
        self.model, self.tokenizer = pretrained.model, pretrained.tokenizer
        self.tokenizer.encode_special_tokens = True  # as the text that they are
        self.pieces = self.tokenizer.decode_batch([[token] for token in range(pretrained.config.vocab_size)])
        self.spellings = [piece.strip().lower().replace("’", "'") for piece in self.pieces]
        self.no_word = torch.tensor([not _WORD.fullmatch(piece) for piece in self.pieces], device=self.device)
        self.middle = self._encode("\nAfter:")
        self.room = attention_span(pretrained.config) // 2  # half for the prompt, half for the rest
        self.longest = min(LONGEST, self.room // 2 - len(self.middle) - 1)

    def tokenize(self, sentence: str) -> list[int]:
        return self._encode(" " + " ".join(sentence.split()))

    def fits(self, text: str) -> bool:
        """With room for the encoder to read a longer draft."""
        return len(self.tokenize(text)) <= self.longest and self.autoencoder.can_encode(text, share=0.5)

    def meanings(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The encoder's vectors, in which a broad attribute stands out, and z, in which a slight one does."""
        distinct, rows = np.unique(np.array(["", *map(clean, texts)], dtype=object), return_inverse=True)
        with self.autoencoder.working():
            features = self.autoencoder.network.encoder(distinct.tolist())[rows[1:]]
            return features.cpu().numpy(), self.autoencoder.network.latent(features).mean.cpu().numpy()

    def is_common(self, word: str) -> bool:
        """Whether it is more usual in lower case. A tokenizer numbers its tokens by their frequency."""
        lower, own = self.tokenize(word.lower()), self.tokenize(word)
        return (len(lower), lower) < (len(own), own) and len(lower) == 1

    def prompt(self, pairs: Pairs) -> PrefixRecorder:
        """Of the last pairs that fit."""
        tokens = self._encode("".join(f"Before: {old}\nAfter: {new}\n\n" for old, new in pairs) + "Before:")
        if len(tokens) > self.room and pairs:
            return self.prompt(pairs[1:])
        with self.autoencoder.working():
            run_plain(self.model, [tokens], [0], recorder := PrefixRecorder())
        return recorder

    def drafts(
        self, prompt: PrefixRecorder, sentences: Sequence[str], bonuses: Sequence[np.ndarray]
    ) -> list[dict[str, float]]:
        """Each sentence's drafts with their log-probabilities. Each bonus, in nats by token, makes one.

        It leaves the sentence at the likeliest place and token not yet taken, counting the gain in bonus.
        """
        tokens, found = list(map(self.tokenize, sentences)), [dict[str, float]() for _ in sentences]
        order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        numbers = np.cumsum([len(tokens[row]) for row in order]) // TOKENS_AT_ONCE
        batches = [list(compress(order, numbers == number)) for number in np.unique(numbers)]
        for batch in progress(batches, "editing", unit="batch"):
            with self.autoencoder.working():
                drafts = self._write(prompt, [tokens[row] for row in batch], bonuses)
            for draft in drafts:
                text, line_break, _ = self.tokenizer.decode(draft.tokens).partition("\n")
                if line_break and self.autoencoder.can_encode(text):
                    found[batch[draft.row]].setdefault(text.strip(), draft.likelihood)
        return found

    def _write(self, prompt: PrefixRecorder, sources: Rows, bonuses: Sequence[np.ndarray]) -> list[Draft]:
        copies = [own + self.middle + own[:-1] for own in sources]
        read, drafts, room = PrefixRecorder(prompt), [], [len(own + self.middle) for own in sources]
        hidden = run_plain(self.model, copies, [prompt.length] * len(copies), read)
        for row, own in enumerate(sources):
            before, places = room[row], range(len(own))
            scores = self.head(hidden[row, before - 1 : len(copies[row])]).float().log_softmax(dim=1)
            copying = scores[places, own][:, None]
            scores += copying.cumsum(dim=0) - copying  # [places, vocabulary]: the copy so far, then a token
            scores[places, own] = scores[:, self.no_word] = -torch.inf
            for bonus in map(scores.new_tensor, bonuses):
                best, tokens = (scores + bonus).max(dim=1)
                token = int(tokens[place := int((best - bonus[own]).argmax())])
                drafts.append(Draft(row, before + place, [*own[:place], token], scores[place, token].item()))
                scores[place, token] = -torch.inf
        going, cache = drafts, read.branches([each.row for each in drafts], [each.last for each in drafts])
        while going:  # greedily, to the line's end or to a few tokens more than the sentence has
            positions = [prompt.length + each.last for each in going]
            hidden = run_plain(self.model, [each.tokens[-1:] for each in going], positions, cache)[:, 0]
            steps, tokens = self.head(hidden).float().log_softmax(dim=1).max(dim=1)
            for each, step, token in zip(going, steps.tolist(), tokens.tolist(), strict=True):
                each.tokens.append(token)
                each.last, each.likelihood = each.last + 1, each.likelihood + step
            on = ["\n" not in self.pieces[it.tokens[-1]] and len(it.tokens) <= room[it.row] for it in going]
            if not all(on):
                cache.select(tokens.new_tensor(on).nonzero()[:, 0])
                going = list(compress(going, on))
        return drafts

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids
