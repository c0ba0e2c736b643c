"""A Hugging Face causal language model that reads z through one memory slot per layer."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, GradientCheckpointingLayer

from latentext.errors import LatentextError
from latentext.storage.backbones import Backbone, loading
from latentext.vae.families import check_decoder
from latentext.vae.injection import (
    ATTENTION,
    Cache,
    Context,
    GrowingCache,
    KeysAndValues,
    Opening,
    PackedSentences,
    PrefixRecorder,
    Projection,
)
from latentext.vae.layers import Steering, embed, final_norm, run_layers, stock_layers
from latentext.vae.parts import Decoder
from latentext.vae.settings import LlamaVaeSettings, OptimusSettings
from latentext.vae.word_code import WordCode


class Injected(NamedTuple):
    """What z adds to the layers' inputs, for each sentence or each token."""

    offsets: Tensor | None
    shifts: Tensor | None

    def select(self, rows: Tensor) -> "Injected":
        return Injected(*(None if each is None else each.index_select(0, rows) for each in self))

    def unsqueeze(self, dimension: int) -> "Injected":
        return Injected(*(None if each is None else each.unsqueeze(dimension) for each in self))


class InjectedDecoder(Decoder):
    """LlaMaVAE's frozen decoder, or Optimus's, which is trained and also adds z to every embedding."""

    def __init__(
        self,
        backbone: Backbone,
        settings: LlamaVaeSettings | OptimusSettings,
        style_prefix: Sequence[str],
        frozen_dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        super().__init__()
        optimus = isinstance(settings, OptimusSettings)
        check_decoder(backbone.name, backbone.folder() / "config.json")
        with loading(backbone) as folder:
            self.tokenizer = AutoTokenizer.from_pretrained(folder)
            self.model = AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=torch.float32 if optimus else frozen_dtype,
                attn_implementation=ATTENTION,
                use_safetensors=True,
                **_four_bit_options(frozen_dtype, device) if getattr(settings, "four_bit", False) else {},
            )
        if settings.gradient_checkpointing:
            self.model.activation_checkpointing_enable({"use_reentrant": False})
        self.model.requires_grad_(optimus)
        self.frozen_layers = not optimus
        config = self.model.config
        head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        key_heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
        depth, injected = config.num_hidden_layers, getattr(settings, "injected_layers", None)
        self.upper_layers = range(max(depth - (injected or depth), 0), depth)
        # Those that training cannot affect.
        fixed = 0 if settings.tune_embeddings else self.upper_layers.start
        self.fixed_layers = list(stock_layers(self.model.base_model)[:fixed])
        self.meaning_size = settings.meaning_size
        self.memory_shape = (len(self.upper_layers), key_heads, head_size)
        slots = math.prod(self.memory_shape)
        self.memory = Projection(self.meaning_size, slots, settings.latent_scale, bias=not optimus)
        self.embedding_offset = self.steering = None
        if isinstance(settings, OptimusSettings):
            scale = settings.latent_scale * settings.embedding_scale
            self.embedding_offset = Projection(settings.latent_size, config.hidden_size, scale, bias=False)
        elif settings.residual_scale or settings.adapter_size:
            sizes = self.meaning_size, config.hidden_size, len(self.upper_layers)
            self.steering = Steering(*sizes, settings.residual_scale, settings.adapter_size)

        self.output_bias: nn.Parameter | None = None
        self.prefix_tokens: list[int] = []
        self._int8_head: Callable[[Tensor], Tensor] | None = None
        self._new_cache: Callable[[Opening], Cache] = GrowingCache
        self.known_states: dict[tuple[int, ...], Tensor] = {}
        self._prefix: dict[int, KeysAndValues] = {}
        self.banned_tokens = [*self.tokenizer.all_special_ids, *range(len(self.tokenizer), config.vocab_size)]
        newline = self.tokenizer("\n", add_special_tokens=False)["input_ids"][-1]
        if settings.tune_embeddings:
            self._add_boundary_tokens(newline)
        else:
            self._use_newline_boundaries(newline, style_prefix, frozen_dtype)
        self.first_position = 1 + len(self.prefix_tokens)  # the memory slot is position 0
        if code := getattr(settings, "word_code", None):
            size = settings.latent_size - self.meaning_size
            self.word_code = WordCode(code, size, len(self.head()[0]), settings.initial_log_variance)

        windows = [config.max_position_embeddings, getattr(config, "sliding_window", None)]
        self.max_tokens = min(filter(None, windows)) - self.first_position - 1
        if settings.max_tokens > self.max_tokens:
            raise LatentextError(
                f"decoder '{backbone.name}' has room for {self.max_tokens} tokens; "
                "lower max_tokens or style_prefix"
            )
        for parameter in self.model.parameters():
            if parameter.requires_grad or parameter.ndim == 1:
                parameter.data = parameter.data.float()

    def _add_boundary_tokens(self, newline: int) -> None:
        """BOS and EOS start as copies of the tokens that the model already uses for those jobs."""
        size = self.model.config.vocab_size
        self.model.resize_token_embeddings(size + 2, mean_resizing=False)
        self.start_token, self.end_token = size, size + 1
        opening = self.tokenizer.bos_token_id
        for weight in self.embedding_weights():
            weight.data[size:] = weight.data[[newline if opening is None else opening, newline]]
            weight.requires_grad_(True)
        self.banned_tokens.append(self.start_token)

    def _use_newline_boundaries(self, newline: int, style_prefix: Sequence[str], dtype: torch.dtype) -> None:
        for weight in self.embedding_weights():
            weight.requires_grad_(False)
            weight.data = weight.data.to(dtype)
        self.start_token = self.end_token = newline
        self.output_bias = nn.Parameter(torch.zeros(self.model.config.vocab_size))
        if style_prefix and self.tokenizer.bos_token_id is not None:
            self.prefix_tokens.append(self.tokenizer.bos_token_id)
        self.prefix_tokens += [
            token for tokens in self.tokenize(style_prefix) for token in (newline, *tokens)
        ]

    @cached_property
    def stop_tokens(self) -> list[int]:  # type: ignore[override]
        """A pretrained model also ends a line with tokens such as ".\\n"."""
        pieces = self.tokenizer.backend_tokenizer.decode_batch(
            [[token] for token in range(len(self.tokenizer))]
        )
        return [self.end_token, *(token for token, piece in enumerate(pieces) if "\n" in piece)]

    def embedding_weights(self) -> list[nn.Parameter]:
        """The embeddings and the head; one matrix where they are tied."""
        return list(dict.fromkeys([self.model.get_input_embeddings().weight, self.head()[0]]))

    def train(self, mode: bool = True) -> "InjectedDecoder":
        super().train(mode)
        self.model.train(mode and not self.frozen_layers)
        for layer in self.model.modules():
            if isinstance(layer, GradientCheckpointingLayer):
                layer.training = mode  # for its checkpointing alone; the dropout inside stays off
        return self

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        lines = [" ".join(text.split()) for text in texts]
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return self.tokenizer(lines, **options)["input_ids"] if lines else []

    def detokenize(self, tokens: Sequence[int]) -> str:
        known = [token for token in tokens if token != self.end_token]
        text = self.tokenizer.decode(known, clean_up_tokenization_spaces=False)
        return " ".join(text.partition("\n")[0].split())

    def head(self) -> tuple[Any, Tensor | None]:
        return self.model.get_output_embeddings().weight, self.output_bias

    def use_int8(self, for_training: bool) -> None:
        """For good. Training goes back through the upper layers and the head, so it leaves those alone."""
        from latentext.vae.fast import int8  # late, because numba is slow to import

        self._prefix_states()  # first, because a model's first token has states too large to round
        for layer in self.fixed_layers if for_training else stock_layers(self.model.base_model):
            int8.quantise_layer(layer)
            if not for_training:
                int8.compile_norms(layer)
        if not for_training:
            self._int8_head, self._new_cache = int8.Int8Matrix(self.head()[0]), int8.CompiledCache
            if self.word_code is not None:
                self.word_code.match_all = int8.Int8Matrix(self.word_code.signs)

    def head_logits(self, hidden: Tensor) -> Tensor:
        if self._int8_head is None:
            return super().head_logits(hidden)
        return self._int8_head(hidden).add_(0 if self.output_bias is None else self.output_bias)

    def hidden_states(self, latents: Tensor, inputs: Sequence[list[int]]) -> Tensor:
        opening, injected = self._inject(latents)
        packed, tokens, positions = self._pack(opening, inputs)
        injected = injected.select(packed.sentence_of_token).unsqueeze(0)
        if self.known_states and all(tuple(each) in self.known_states for each in inputs):
            hidden = torch.cat([self.known_states[tuple(each)] for each in inputs])[None].to(tokens.device)
        else:
            hidden = self.run_lower(tokens, positions, injected.offsets, packed)
        return self.run_upper(hidden, positions, injected.shifts, packed)[0]

    @torch.no_grad()
    def remember_states(self, sentences: Sequence[list[int]]) -> None:
        """The lower layers see neither z nor a trained weight, so once is enough for every epoch."""
        inputs = [[self.start_token, *tokens] for tokens in sentences]
        packed, tokens, positions = self._pack(Opening(len(inputs), {}, self._prefix_states()), inputs)
        states = self.run_lower(tokens, positions, None, packed)[0].cpu().split(list(map(len, inputs)))
        self.known_states |= zip(map(tuple, inputs), states, strict=True)

    def start(self, latents: Tensor) -> "_CachedDecoding":
        opening, injected = self._inject(latents)
        return _CachedDecoding(self, self._new_cache(opening), injected.unsqueeze(1))

    def run_lower(
        self, tokens: Tensor, positions: Tensor, offsets: Tensor | None, context: Context
    ) -> Tensor:
        """The embeddings, and the layers that have no memory slot."""
        body = self.model.base_model
        hidden = embed(body, tokens, positions, offsets)
        return run_layers(body, range(self.upper_layers.start), hidden, positions, context)

    def run_upper(self, hidden: Tensor, positions: Tensor, shifts: Tensor | None, context: Context) -> Tensor:
        body, steering = self.model.base_model, (self.steering, shifts) if self.steering else None
        return final_norm(body, run_layers(body, self.upper_layers, hidden, positions, context, steering))

    def _pack(self, opening: Opening, inputs: Sequence[list[int]]) -> tuple[PackedSentences, Tensor, Tensor]:
        """The context, and the tokens and their positions in one row."""
        packed = PackedSentences(opening, [len(tokens) for tokens in inputs], self.model.device)
        tokens = torch.tensor([[token for each in inputs for token in each]], device=self.model.device)
        return packed, tokens, self.first_position + packed.offset_of_token[None]

    def _inject(self, latents: Tensor) -> tuple[Opening, Injected]:
        meaning = latents[:, : self.meaning_size]
        slots = self.memory(meaning).unflatten(1, self.memory_shape).unbind(1)
        opening = Opening(
            len(latents), dict(zip(self.upper_layers, slots, strict=True)), self._prefix_states()
        )
        offsets = None if self.embedding_offset is None else self.embedding_offset(meaning)
        return opening, Injected(offsets, None if self.steering is None else self.steering.shifts(meaning))

    def _prefix_states(self) -> dict[int, KeysAndValues]:
        """The prefix sees no memory and no trained weight, so it is computed once for all sentences."""
        if self.prefix_tokens and not self._prefix:
            body, recorder = self.model.base_model, PrefixRecorder()
            tokens = torch.tensor([self.prefix_tokens], device=self.model.device)
            positions = 1 + torch.arange(tokens.shape[1], device=tokens.device)[None]
            with torch.no_grad():
                hidden = embed(body, tokens, positions, None)
                run_layers(body, range(self.upper_layers.stop), hidden, positions, recorder)
            # A model's first token draws most of its attention. Hidden, it leaves that to the memory slot,
            # which pays where the slot is z's only way in.
            for layer, (keys, values) in recorder.layers.items():
                first = int(layer in self.upper_layers and self.steering is None)
                self._prefix[layer] = keys[:, :, first:], values[:, :, first:]
        return self._prefix


def _four_bit_options(dtype: torch.dtype, device: torch.device) -> dict[str, Any]:
    if not find_spec("bitsandbytes"):
        raise LatentextError("four_bit needs bitsandbytes; run `./run pip install bitsandbytes`")
    config = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype)
    return {"quantization_config": config, "device_map": {"": device}}


class _CachedDecoding:
    def __init__(self, decoder: InjectedDecoder, cache: Cache, injected: Injected) -> None:
        self.decoder, self.cache, self.injected = decoder, cache, injected
        self.position = decoder.first_position

    def advance(self, tokens: Tensor) -> Tensor:
        positions = torch.full_like(tokens, self.position)[:, None]
        self.position += 1
        hidden = self.decoder.run_lower(tokens[:, None], positions, self.injected.offsets, self.cache)
        return self.decoder.run_upper(hidden, positions, self.injected.shifts, self.cache)[:, 0]

    def select(self, rows: Tensor) -> None:
        self.cache.select(rows)
        self.injected = self.injected.select(rows)
