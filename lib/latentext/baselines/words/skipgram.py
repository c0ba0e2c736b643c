"""Skip-gram, trained by gensim, with the additive substitution measure of Melamud, Levy and Dagan (2015)."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from latentext.baselines.words.settings import SkipGramSettings
from latentext.data.readers.parallel import Side
from latentext.representations.base import WordNetwork
from latentext.training.skipgrams import train_gensim

NEGATIVES = 5


class _Sentences:
    """Word numbers, streamed once for each epoch."""

    def __init__(self, side: Side) -> None:
        self.side = side

    def __iter__(self) -> Iterator[list[int]]:
        tokens, offsets = self.side.tokens, self.side.offsets
        return (tokens[offsets[row] : offsets[row + 1]].tolist() for row in range(len(self.side)))


class Network(WordNetwork):
    objective = "negative sampling loss, per word and context word"
    noise: Tensor

    def __init__(self, settings: SkipGramSettings, source_counts: Tensor, target_counts: Tensor) -> None:
        super().__init__(settings, source_counts, target_counts)
        self.words, self.contexts = (nn.Embedding(len(source_counts), settings.size) for _ in range(2))
        # As gensim starts.
        nn.init.uniform_(self.words.weight, -1 / settings.size, 1 / settings.size)
        nn.init.zeros_(self.contexts.weight)
        self.register_buffer("noise", source_counts.float() ** 0.75 + 1e-6)

    def fit(self, side: Side, seed: int) -> None:
        from gensim.models import Word2Vec

        settings = self.settings
        options = {"vector_size": settings.size, "window": settings.window, "epochs": settings.epochs}
        model = Word2Vec(sg=1, negative=NEGATIVES, min_count=1, workers=1, seed=seed, **options)
        train_gensim(model, _Sentences(side), "skip-gram")
        rows = np.array(model.wv.index_to_key)
        self.words.weight.data[rows] = torch.from_numpy(model.wv.vectors).to(self.noise.device)
        self.contexts.weight.data[rows] = torch.from_numpy(model.syn1neg).to(self.noise.device)

    def layers(self, source: Tensor) -> Tensor:
        return self.words(source)[:, :, None]

    def loss(self, source: Tensor, target: Tensor) -> tuple[Tensor, int]:
        words, places = self.words(source), torch.arange(source.shape[1], device=source.device)
        distances = (places[:, None] - places).abs()
        near = (distances > 0) & (distances <= self.settings.window)
        negatives = torch.multinomial(self.noise, source.numel() * NEGATIVES, replacement=True).view(
            *source.shape, -1
        )
        right = functional.softplus(-words @ self.contexts(source).mT)
        wrong = functional.softplus(self.contexts(negatives) @ words[..., None]).sum(dim=2)
        return ((right + wrong) * near).sum(), len(source) * int(near.sum())

    def substitute_scores(self, source: Tensor, position: int, candidates: Tensor) -> dict[str, Tensor]:
        """A candidate's mean cosine with the word's vector and with each neighbour's context vector."""
        window = self.settings.window
        around = torch.cat([source[max(position - window, 0) : position], source[position + 1 :][:window]])
        compared = functional.normalize(
            torch.cat([self.words(source[position, None]), self.contexts(around)])
        )
        return {"add": (functional.normalize(self.words(candidates)) @ compared.T).mean(dim=1)}
