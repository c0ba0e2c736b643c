"""A pretrained causal language model as a decoder: its tokens, its head and its own forward pass."""

import sys
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from latentext.runtime.products import linear
from latentext.vae.injection import Context, GrowingCache, KeysAndValues
from latentext.vae.parts import Decoder
from latentext.vae.settings import PretrainedVaeSettings


class LanguageModel(NamedTuple):
    model: Any
    tokenizer: Tokenizer
    special_tokens: list[int]
    opening_token: int | None

    @property
    def config(self) -> Any:
        return self.model.config.get_text_config()


def attention_span(config: Any) -> int:
    """Beyond a window or a chunk, the stock model would attend to less than we do."""
    names = (
        "max_position_embeddings",
        "sliding_window",
        "attention_chunk_size",
    )  # each only in some families
    return min(filter(None, (getattr(config, name, None) for name in names)), default=sys.maxsize)


def stock_layers(model: Any, depth: int) -> nn.ModuleList:
    """Each family has its own name for them."""
    lists = (each for each in model.get_decoder().modules() if isinstance(each, nn.ModuleList))
    return next(each for each in lists if len(each) == depth)


class Projection(nn.Linear):
    """Carries z into the decoder. It starts at zero, so that training starts from fluent text."""

    def __init__(self, latent_size: int, size: int, scale: float, bias: bool) -> None:
        super().__init__(latent_size, size, bias=bias)
        self.scale = scale

    def reset_parameters(self) -> None:
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, input: Tensor) -> Tensor:
        return linear(input * self.scale, self.weight, self.bias)


class PretrainedDecoder(Decoder):
    """How z gets in is left to `llamavae.MemoryDecoder`."""

    def __init__(self, pretrained: LanguageModel, settings: PretrainedVaeSettings) -> None:
        super().__init__()
        self.model, self.tokenizer, special, self.opening_token = pretrained
        config = pretrained.config
        if settings.gradient_checkpointing:
            self.model.activation_checkpointing_enable({"use_reentrant": False})
        self.depth = config.num_hidden_layers
        self.opening_space = " " * settings.leading_space
        self.first_position = 1  # the memory slot is position 0
        self.max_tokens = attention_span(config) - self.first_position - 1

        special = [token for token in special if token < config.vocab_size]
        self.banned_tokens = [*special, *range(self.tokenizer.get_vocab_size(), config.vocab_size)]
        self.output_bias: nn.Parameter | None = None
        newline = self.tokenizer.encode("\n", add_special_tokens=False).ids[-1]
        if settings.tune_embeddings:
            self._add_boundary_tokens(config.vocab_size, newline)
        else:
            self.start_token = self.end_token = newline
            self.output_bias = nn.Parameter(torch.zeros(config.vocab_size))
        for weight in self.embedding_weights():
            weight.requires_grad_(settings.tune_embeddings)
            if settings.tune_embeddings:
                weight.data = weight.data.float()

    def _add_boundary_tokens(self, size: int, newline: int) -> None:
        """BOS and EOS start as copies of the tokens that the model already uses for those jobs."""
        self.model.resize_token_embeddings(size + 2, mean_resizing=False)
        self.start_token, self.end_token = size, size + 1
        opening = self.opening_token
        for weight in self.embedding_weights():
            weight.data[size:] = weight.data[[newline if opening is None else opening, newline]]
        self.banned_tokens.append(self.start_token)

    @cached_property
    def stop_tokens(self) -> list[int]:  # type: ignore[override]
        """A pretrained model also ends a line with tokens such as ".\\n"."""
        pieces = self.tokenizer.decode_batch([[token] for token in range(self.tokenizer.get_vocab_size())])
        return [self.end_token, *(token for token, piece in enumerate(pieces) if "\n" in piece)]

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        lines = [" ".join(text.split()) for text in texts]
        lines = [line and self.opening_space + line for line in lines]
        self.tokenizer.encode_special_tokens = True  # as the text that they are; a copy forgets this
        return [each.ids for each in self.tokenizer.encode_batch_fast(lines, add_special_tokens=False)]

    def detokenize(self, tokens: Sequence[int]) -> str:
        known = [token for token in tokens if token != self.end_token]
        text = self.tokenizer.decode(known, skip_special_tokens=False)
        return " ".join(text.partition("\n")[0].split())

    def head(self) -> tuple[Any, Tensor | None]:
        return self.model.get_output_embeddings().weight, self.output_bias

    def embedding_weights(self) -> list[nn.Parameter]:
        """The embeddings and the head; one matrix where they are tied."""
        return list(dict.fromkeys([self.model.get_input_embeddings().weight, self.head()[0]]))

    def stock_layers(self) -> nn.ModuleList:
        return stock_layers(self.model, self.depth)

    @cached_property
    def prefix_states(self) -> dict[int, KeysAndValues]:
        """By layer, of a text that precedes every sentence."""
        return {}

    @abstractmethod
    def run(self, tokens: Tensor, positions: Tensor, context: Context, offsets: Tensor | None) -> Tensor:
        """[rows, tokens] in, with each token's offsets; [rows, tokens, hidden] out."""

    def embed(self, tokens: Tensor) -> Tensor:
        # Starting in float32 keeps the residual stream there under autocast.
        return self.model.get_input_embeddings()(tokens).float()

    def run_stock(self, embedded: Tensor, positions: Tensor, context: Context, **for_layers: Any) -> Tensor:
        """The model hands `context` on to each layer's attention."""
        return self.model.get_decoder()(
            inputs_embeds=embedded, position_ids=positions, use_cache=False, context=context, **for_layers
        ).last_hidden_state


class CachedDecoding:
    def __init__(self, decoder: PretrainedDecoder, cache: GrowingCache, offsets: Tensor | None) -> None:
        self.decoder, self.cache, self.position = decoder, cache, decoder.first_position
        self.offsets = None if offsets is None else offsets[:, None]

    def next_logits(self, tokens: Tensor) -> Tensor:
        positions = torch.full_like(tokens, self.position)[:, None]
        self.position += 1
        return self.decoder.logits(
            self.decoder.run(tokens[:, None], positions, self.cache, self.offsets)[:, 0]
        )

    def select(self, rows: Tensor) -> None:
        self.cache.select(rows)
        if self.offsets is not None:
            self.offsets = self.offsets.index_select(0, rows)
