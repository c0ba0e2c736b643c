"""Runs any stretch of a stock model's layers, and what is trained between the frozen ones."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from latentext.vae.injection import Context, Projection


def embed(body: Any, tokens: Tensor, positions: Tensor, offsets: Tensor | None) -> Tensor:
    # Starting in float32 keeps the residual stream there under autocast.
    hidden = body.get_input_embeddings()(tokens).float()
    if offsets is not None:
        hidden = hidden + offsets
    return body.drop(hidden + body.wpe(positions)) if _is_gpt2(body) else hidden


def run_layers(
    body: Any,
    layers: Sequence[int],
    hidden: Tensor,
    positions: Tensor,
    context: Context,
    steering: "tuple[Steering, Tensor | None] | None" = None,
) -> Tensor:
    """`steering` comes with each token's shifts."""
    stock = stock_layers(body)
    options = {} if _is_gpt2(body) else {"position_embeddings": body.rotary_emb(hidden, positions)}
    for index, layer in enumerate(layers):
        if steering is None:
            hidden = stock[layer](hidden, context=context, **options)
        else:
            hidden, addition = steering[0](index, hidden, steering[1])
            hidden = stock[layer](hidden, context=context, **options) + addition
    return hidden


def stock_layers(body: Any) -> nn.ModuleList:
    return body.h if _is_gpt2(body) else body.layers


def final_norm(body: Any, hidden: Tensor) -> Tensor:
    return body.ln_f(hidden) if _is_gpt2(body) else body.norm(hidden)


def _is_gpt2(body: Any) -> bool:
    """The other families are laid out as Llama is."""
    return body.config.model_type == "gpt2"


class Steering(nn.Module):
    """Before each injected layer, a map of z shifts the residual stream. Beside it runs a small adapter.

    Both are in units of the stream's own size, which differs a hundredfold between models and layers.
    """

    def __init__(self, latent_size: int, width: int, layers: int, scale: float, adapter_size: int) -> None:
        super().__init__()
        self.shape = (layers, width)
        self.shift = Projection(latent_size, layers * width, scale / layers, bias=True) if scale else None
        self.adapters = nn.ModuleList(
            nn.Sequential(
                nn.Linear(width, adapter_size, bias=False),
                nn.GELU(),
                Projection(adapter_size, width, 1 / layers, bias=True),
            )
            for _ in range(layers if adapter_size else 0)
        )

    def shifts(self, latents: Tensor) -> Tensor | None:
        """[sentences, layers, width]"""
        return None if self.shift is None else self.shift(latents).unflatten(1, self.shape)

    def forward(self, index: int, hidden: Tensor, shifts: Tensor | None) -> tuple[Tensor, Tensor | float]:
        """The layer's input, and what to add to its output."""
        size = hidden.detach().square().mean(dim=-1, keepdim=True).sqrt().clamp(min=1e-6)
        if shifts is not None:
            hidden = hidden + size * shifts[..., index, :]
        if not self.adapters:
            return hidden, 0.0
        return hidden, size * self.adapters[index](nn.functional.rms_norm(hidden, hidden.shape[-1:]))
