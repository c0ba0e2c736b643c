"""Shifts and adapters: what is trained between a language model's frozen layers."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from latentext.vae.language_model import Projection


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
        size = (hidden.detach().norm(dim=-1, keepdim=True) / self.shape[1] ** 0.5).clamp(min=1e-6)
        if shifts is not None:
            hidden = torch.addcmul(hidden, size, shifts[..., index, :])
        if not self.adapters:
            return hidden, 0.0
        return hidden, size * self.adapters[index](nn.functional.rms_norm(hidden, hidden.shape[-1:]))


def make_steerable(layers: Iterable[nn.Module]) -> None:
    """The layers then obey a `steer(index, hidden)` given to the stock model's forward call.

    All that belongs to one call travels in its arguments, so nothing is kept on the modules.
    """
    for index, layer in enumerate(layers):
        layer.register_forward_pre_hook(partial(_before_layer, index), with_kwargs=True)
        layer.register_forward_hook(_after_layer, with_kwargs=True)


def _before_layer(
    index: int, layer: nn.Module, arguments: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]] | None:
    if "steer" not in options:
        return None
    hidden, addition = options["steer"](index, arguments[0])
    return (hidden, *arguments[1:]), options | {"steered_addition": addition}


def _after_layer(layer: nn.Module, arguments: Any, options: dict[str, Any], output: Tensor) -> Tensor:
    return output + options["steered_addition"] if "steer" in options else output
