"""The LSTM autoencoders of Shen et al. (2020): a β-VAE, and the adversarial AAE, LAAE and DAAE.

They have one network, which reads words or, in text without spaces, characters.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from latentext.metrics.words import SPACE, joined, lacks_spaces, units
from latentext.training.batches import equal_length_batches
from latentext.vae.description import Blueprint
from latentext.vae.network import Loss, Network, Pass
from latentext.vae.parts import Decoder, Encoder
from latentext.vae.settings import AaeSettings, BetaVaeSettings, LstmSettings

SPECIAL_WORDS = ("<s>", "</s>", "<unk>")
START, END, UNKNOWN = range(len(SPECIAL_WORDS))
INITIAL_RANGE = 0.1


class LstmAutoencoder(Network):
    settings: BetaVaeSettings | AaeSettings
    encoder: "LstmEncoder"

    def __init__(self, blueprint: Blueprint, device: torch.device, dtype: torch.dtype) -> None:
        """Under autocast, cuDNN would run an LSTM in float16, for which we scale no loss."""
        super().__init__(blueprint, device, dtype if device.type == "cpu" else torch.float32)

    def build_encoder(self) -> Encoder:
        return LstmEncoder(
            WordEmbedding(self.blueprint.vocabulary, self.settings.embedding_size), self.settings
        )

    def build_decoder(self) -> Decoder:
        return LstmDecoder(self.encoder.embedding, self.settings)

    def backbone_names(self) -> tuple[str, str]:
        return f"BiLSTM-{self.settings.hidden_size}", f"LSTM-{self.settings.hidden_size}"

    def forward(self, texts: list[str], targets: list[list[int]]) -> Pass:
        posterior = self.latent(self.encoder(self.corrupt(texts)))  # q(z | x), from [sentences, 2 hidden]
        latents = posterior.sample()  # z: [sentences, latent]
        return Pass(posterior, latents, *self.decoder.training_losses(latents, targets))  # -log p(x | z)

    def corrupt(self, texts: list[str]) -> list[str]:
        """DAAE's encoder misses some words. Its decoder still has to write them all."""
        if not isinstance(self.settings, AaeSettings) or not self.settings.word_dropout:
            return texts
        corrupted, vocabulary = [], self.encoder.embedding
        for words in map(vocabulary.split, texts):
            kept = torch.rand(len(words)) >= self.settings.word_dropout
            corrupted.append(vocabulary.join(compress(words, kept.tolist())))
        return corrupted

    def loss(self, result: Pass, done: float) -> Loss:
        """The β-VAE's: -log p(x | z) + β KL(q(z | x) || p(z)). The others have `Discriminator.loss`."""
        assert isinstance(self.settings, BetaVaeSettings)
        ramp = self.settings.beta_ramp
        beta = self.settings.beta * (min(done / ramp, 1.0) if ramp else 1.0)
        return result.reconstruction + (beta * result.posterior.kl().sum(dim=1)).sum(), {"beta": beta}


def commonest_words(sentences: Sequence[str], count: int) -> list[str]:
    """A vocabulary of characters starts with the space, which no vocabulary of words can hold."""
    split, first = (units, [SPACE]) if lacks_spaces(sentences) else (str.split, [])
    counts = Counter(word for text in sentences for word in split(text) if word != SPACE)
    return first + [word for word, _ in counts.most_common(count)]


class WordEmbedding(nn.Embedding):
    """One table for both sides, with its vocabulary."""

    def __init__(self, words: Sequence[str], size: int) -> None:
        super().__init__(len(SPECIAL_WORDS) + len(words), size)
        nn.init.uniform_(self.weight, -INITIAL_RANGE, INITIAL_RANGE)
        self.words = [*SPECIAL_WORDS, *words]
        self.ids = {word: index for index, word in enumerate(words, start=len(SPECIAL_WORDS))}

    def split(self, text: str) -> list[str]:
        return units(text) if SPACE in self.ids else text.split()

    def join(self, words: Iterable[str]) -> str:
        return joined(words) if SPACE in self.ids else " ".join(words)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [[self.ids.get(word, UNKNOWN) for word in self.split(text)] for text in texts]

    def embed(self, sentences: Sequence[list[int]]) -> Tensor:
        return self(torch.tensor(sentences, device=self.weight.device))


class LstmEncoder(Encoder):
    max_tokens = sys.maxsize

    def __init__(self, embedding: WordEmbedding, settings: LstmSettings) -> None:
        super().__init__()
        self.embedding = embedding
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(
            settings.embedding_size, settings.hidden_size, batch_first=True, bidirectional=True
        )
        self.size = 2 * settings.hidden_size

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [1 + len(self.embedding.split(text)) for text in texts]

    def encode_equal_lengths(self, texts: Sequence[str]) -> Tensor:
        embedded = self.embedding.embed([[START, *tokens] for tokens in self.embedding.tokenize(texts)])
        _, (final, _) = self.lstm(self.dropout(embedded))  # [directions, sentences, hidden]
        return torch.cat(final.unbind(), dim=1)


class LstmDecoder(Decoder):
    def __init__(self, embedding: WordEmbedding, settings: LstmSettings) -> None:
        super().__init__()
        self.embedding = embedding
        self.dropout = nn.Dropout(settings.dropout)
        self.embedding_offset = nn.Linear(settings.latent_size, settings.embedding_size)
        self.lstm = nn.LSTM(settings.embedding_size, settings.hidden_size, batch_first=True)
        self.output = nn.Linear(settings.hidden_size, embedding.num_embeddings)
        nn.init.uniform_(self.output.weight, -INITIAL_RANGE, INITIAL_RANGE)
        nn.init.zeros_(self.output.bias)
        self.start_token, self.end_token = START, END
        self.stop_tokens, self.banned_tokens = [END], [START] if settings.write_unknown else [START, UNKNOWN]
        self.max_tokens = sys.maxsize

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return self.embedding.tokenize(texts)

    def detokenize(self, tokens: Sequence[int]) -> str:
        return self.embedding.join(self.embedding.words[token] for token in tokens if token != END)

    def head(self) -> tuple[Tensor, Tensor]:
        return self.output.weight, self.output.bias

    def latent_maps(self) -> list[nn.Module]:
        return [self.embedding_offset]

    def hidden_states(self, latents: Tensor, inputs: Sequence[list[int]]) -> Tensor:
        offsets = self.embedding_offset(latents)  # z is added to every input: [sentences, embedding]
        states: dict[int, Tensor] = {}
        for rows in equal_length_batches([len(tokens) for tokens in inputs], len(inputs)):
            embedded = self.dropout(self.embedding.embed([inputs[row] for row in rows]))
            output, _ = self.lstm(embedded + offsets[rows, None])  # [rows, tokens, hidden]
            states.update(zip(rows, output.unbind(), strict=True))
        return self.dropout(torch.cat([states[row] for row in range(len(inputs))]))

    def start(self, latents: Tensor) -> "_RecurrentDecoding":
        return _RecurrentDecoding(self, self.embedding_offset(latents))


class _RecurrentDecoding:
    def __init__(self, decoder: LstmDecoder, offsets: Tensor) -> None:
        self.decoder, self.offsets = decoder, offsets
        self.state: tuple[Tensor, ...] | None = None  # each [1, sentences, hidden]

    def next_logits(self, tokens: Tensor) -> Tensor:
        output, self.state = self.decoder.lstm(
            (self.decoder.embedding(tokens) + self.offsets)[:, None], self.state
        )
        return self.decoder.logits(output[:, 0])

    def select(self, rows: Tensor) -> None:
        self.offsets = self.offsets[rows]
        if self.state is not None:
            self.state = tuple(part[:, rows] for part in self.state)


class Discriminator(nn.Sequential):
    """D(z), as the logit of "drawn from the prior". Only training has one."""

    def __init__(self, settings: AaeSettings) -> None:
        width = settings.discriminator_size
        super().__init__(nn.Linear(settings.latent_size, width), nn.ReLU(), nn.Linear(width, 1))
        self.settings = settings

    def loss(self, result: Pass) -> Loss:
        """-log p(x | z) - λ log D(z), and LAAE's pull of the variance towards 1.

        D's own loss rides along, with gradients for it alone. Adam treats each weight separately, so this
        equals giving D an optimiser of its own.
        """
        latents, fixed = result.latents, {name: weight.detach() for name, weight in self.named_parameters()}
        fooling = functional.softplus(-functional_call(self, fixed, latents))[:, 0]  # [sentences]
        on_prior, on_posterior = self(torch.randn_like(latents)), self(latents.detach())
        telling = (functional.softplus(-on_prior) + functional.softplus(on_posterior))[:, 0]
        noise = self.settings.log_variance_weight * result.posterior.log_variance.abs().sum(dim=1)
        penalty = self.settings.adversarial_weight * fooling + noise + telling
        figures = {"adversarial": fooling.mean().item(), "discriminator": telling.mean().item()}
        return result.reconstruction + penalty.sum(), figures
