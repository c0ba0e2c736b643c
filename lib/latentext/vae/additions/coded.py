"""LlaMaVAE whose z is the encoder's meaning followed by a code of the words."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from latentext.vae import cross_entropy
from latentext.vae.additions.extended import ExtendedDecoder
from latentext.vae.additions.learnt_code import LearntCode
from latentext.vae.additions.word_code import WordCode
from latentext.vae.language_model import LanguageModel
from latentext.vae.latent import Gaussian
from latentext.vae.llamavae import LlamaVae
from latentext.vae.parts import Decoding
from latentext.vae.settings import LlamaVaeSettings


class CodedDecoder(ExtendedDecoder):
    """The language model sees the meaning alone. The code adds its evidence to the logits.

    `start` also takes the meaning alone, and then leaves the code out.
    """

    def __init__(
        self, pretrained: LanguageModel, settings: LlamaVaeSettings, style_prefix: Sequence[str]
    ) -> None:
        super().__init__(pretrained, settings, style_prefix)
        self.meaning_size, size = settings.meaning_size, settings.latent_size - settings.meaning_size
        self.word_code: WordCode | LearntCode  # stored weights of both kinds have this name
        if settings.word_code:
            self.word_code = WordCode(settings.word_code, size, len(self.head()[0]))
        else:
            assert settings.learnt_code is not None
            self.word_code = LearntCode(
                settings.learnt_code,
                (self.meaning_size, size),
                self._embeddings,
                self.end_token,
                settings.initial_log_variance,
            )

    def _embeddings(self) -> Tensor:
        return self.model.get_input_embeddings().weight.detach()

    def codes(self, latents: Tensor) -> Tensor:
        return latents[:, self.meaning_size :]

    def first_readings(self, latents: Tensor) -> Tensor:
        return self.word_code.start(self.codes(latents), latents[:, : self.meaning_size])

    def hidden_states(self, latents: Tensor, inputs: Sequence[list[int]]) -> Tensor:
        return super().hidden_states(latents[:, : self.meaning_size], inputs)

    def start(self, latents: Tensor) -> Decoding:
        from_meaning = super().start(latents[:, : self.meaning_size])
        if latents.shape[1] == self.meaning_size:
            return from_meaning
        readings = self.first_readings(latents)
        has_faded = isinstance(self.word_code, LearntCode) and not readings[:, -1].any()
        return from_meaning if has_faded else _CodedDecoding(self, from_meaning, readings)

    def decoding_order(self, latents: Tensor) -> list[int]:
        """A code's size tells the sentence's length, and equal lengths keep a batch full."""
        return self.codes(latents).norm(dim=1).argsort(stable=True).tolist()

    def training_losses(self, latents: Tensor, sentences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """The further loss is the cross-entropy from meaning alone."""
        code, codes, meanings = self.word_code, self.codes(latents), latents[:, : self.meaning_size]
        assert isinstance(code, LearntCode)
        noisy = meanings + code.settings.meaning_noise * torch.randn_like(meanings)
        hidden, softmax = self.teacher_force(noisy, sentences)
        weight, bias, targets, tokens = self.narrow(softmax) if self.narrow else softmax
        plain = cross_entropy.logits(hidden, weight, bias)
        readings = code.readings(code.start(codes, meanings), sentences)
        both = plain + code.evidence(readings, end=int(targets[-1]), tokens=tokens), plain
        whole, meaning = (functional.cross_entropy(logits, targets, reduction="sum") for logits in both)
        return whole, code.settings.meaning_weight * meaning

    def sentence_losses(self, latents: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        hidden, softmax = self.teacher_force(latents, sentences)
        readings = self.word_code.readings(self.first_readings(latents), sentences)
        return cross_entropy.sentence_losses(
            lambda rows: self.add_evidence(self.logits(hidden[rows]), readings[rows]), softmax, sentences
        )

    def add_evidence(self, logits: Tensor, readings: Tensor) -> Tensor:
        return logits.add_(self.word_code.evidence(readings, self.end_token))


class _CodedDecoding:
    """A decoding in progress, with what is left of each sentence's code."""

    def __init__(self, decoder: CodedDecoder, from_meaning: Decoding, readings: Tensor) -> None:
        self.decoder, self.from_meaning = decoder, from_meaning
        self.readings, self.begun = readings, False

    def next_logits(self, tokens: Tensor) -> Tensor:
        if self.begun:  # the start token is not in the code
            self.readings = self.decoder.word_code.advance(self.readings, tokens)
        self.begun = True
        return self.decoder.add_evidence(self.from_meaning.next_logits(tokens), self.readings)

    def select(self, rows: Tensor) -> None:
        self.from_meaning.select(rows)
        self.readings = self.readings[rows]


class CodedLlamaVae(LlamaVae):
    decoder: CodedDecoder

    def build_decoder(self) -> CodedDecoder:
        return CodedDecoder(self.load_pretrained_decoder(), self.settings, self.blueprint.style_prefix)

    def initialise(self) -> None:
        if isinstance(self.decoder.word_code, LearntCode):
            self.decoder.word_code.initialise()

    def fitted_buffers(self) -> list[str]:
        learnt = isinstance(self.decoder.word_code, LearntCode)
        return super().fitted_buffers() + learnt * ["decoder.word_code.centre", "decoder.word_code.whitening"]

    def posterior(self, texts: Sequence[str], features: Tensor) -> Gaussian:
        meaning = super().posterior(texts, features)
        words = self.decoder.word_code.posterior(self.decoder.tokenize(texts), meaning.mean)
        return Gaussian(*(torch.cat(parts, dim=1) for parts in zip(meaning, words, strict=True)))
