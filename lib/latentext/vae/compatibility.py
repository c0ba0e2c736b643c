"""Whether a memory slot can work in a language model, found by trying the model and not from its name."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING

from latentext.errors import first_line
from latentext.vae.families import key_shape, unsupported

TOLERANCE = 0.02
"""Between two ways to the same numbers, relative to their size. It allows for bfloat16."""


def check_architecture(name: str, config: Any) -> None:
    """Before any weight is loaded."""
    if config.is_encoder_decoder or type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING:
        raise unsupported(name, config.model_type, "it is no causal language model")
    if not MODEL_FOR_CAUSAL_LM_MAPPING[type(config)].is_backend_compatible():
        raise unsupported(name, config.model_type, "transformers does not let us replace its attention")


def check_behaviour(name: str, model: Any) -> None:
    """Two passes over four tokens."""
    try:
        problem = _problem(model)
    except Exception as error:  # an unforeseen architecture can fail in any way
        problem = first_line(error)
    if problem:
        raise unsupported(name, model.config.model_type, problem)


class _OwnValueOnly:
    """Attention that looks at no other token, so that any other link between tokens shows."""

    def __init__(self) -> None:
        self.calls: list[tuple[int, Tensor, Tensor]] = []

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        self.calls.append((layer, key, value))
        return value.repeat_interleave(query.shape[1] // value.shape[1], dim=1).transpose(1, 2)


@torch.no_grad()
def _problem(model: Any) -> str | None:
    if any(vars(module).get("is_causal") is False for module in model.get_decoder().modules()):
        return "its attention looks ahead"
    config, context = model.config.get_text_config(), _OwnValueOnly()
    # Token 41 is at position 2 in both rows, but in other places and after other tokens.
    tokens, positions = torch.tensor([[[40, 41], [41, 42]], [[1, 2], [2, 1]]], device=model.device)
    embedded = model.get_input_embeddings()(tokens)
    inputs = {"inputs_embeds": embedded.float(), "position_ids": positions}
    with torch.autocast(model.device.type, torch.bfloat16, enabled=embedded.dtype == torch.bfloat16):
        hidden = model.get_decoder()(**inputs, use_cache=False, context=context).last_hidden_state
        logits = model(**inputs, use_cache=False, context=_OwnValueOnly()).logits
        plain_logits = functional.linear(hidden, model.get_output_embeddings().weight)

    if [layer for layer, _, _ in context.calls] != list(range(config.num_hidden_layers)):
        return "not each of its layers is an attention layer"
    if {each.shape[1::2] for _, *states in context.calls for each in states} != {key_shape(config)}:
        return "its keys and values do not all have one shape"
    keys = context.calls[-1][1]
    if not (_close(hidden[0, 1], hidden[1, 0]) and _close(keys[0, :, 1], keys[1, :, 0])):
        return "it links or places tokens by other means than attention and position ids"
    if not _close(logits, plain_logits):
        return "its logits are more than a product with its output matrix"
    return None


def _close(one: Tensor, other: Tensor) -> bool:
    return bool((one.float() - other.float()).norm() <= TOLERANCE * other.float().norm())
