"""Arguments and output that the commands share."""

import functools
import inspect
import json
import re
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from latentext.vae.description import find_model_folder
from latentext.vae.options import DecodingOptions

if TYPE_CHECKING:
    from latentext.api.model import Model

UNCHANGED = {"already": "already on that side", "unsure": "with no good edit", "too long": "too long"}
ModelPath = Annotated[str, Argument(metavar="MODEL", help="A model folder or a Hugging Face Hub id.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on each line.")]
Command = Callable[..., None]

_DECODING = {
    "beams": Annotated[int, Option(help="Search with this many beams; 1 is greedy.")],
    "top_k": Annotated[int | None, Option(help="Sample among this many likeliest tokens.")],
    "top_p": Annotated[
        float | None, Option(help="Sample among the likeliest tokens up to this probability.")
    ],
    "temperature": Annotated[float | None, Option(help="Sample at this temperature.")],
    "max_tokens": Annotated[int | None, Option(help="The longest output; by default the model's own limit.")],
    "seed": Annotated[int, Option(help="The random seed.")],
}


def with_flags(
    parameter: str,
    flags: Mapping[str, Any],
    gather: Callable[[dict[str, Any]], Any] = dict,
    **defaults: Any,
) -> Callable[[Command], Command]:
    """Show one parameter of a command as several flags. It gets what `gather` makes of their values."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapped(**arguments: Any) -> None:
            gathered = gather({name: arguments.pop(name) for name in flags})
            command(**arguments, **{parameter: gathered})

        shown = [each for each in inspect.signature(command).parameters.values() if each.name != parameter]
        for name, kind in flags.items():
            shown.append(Parameter(name, Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=kind))
        wrapped.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        wrapped.__annotations__ = {each.name: each.annotation for each in shown}
        return wrapped

    return decorate


with_decoding = with_flags(
    "decoding", _DECODING, lambda given: DecodingOptions.parse(given, "options"), **dict(DecodingOptions())
)


def load(model: str, device: str, exact: bool = False) -> "Model":
    found = find_model_folder(model)  # first, so that a wrong path does not wait for torch

    from latentext.api.model import Model

    return Model(found, device, exact)


def show(text: str, as_json: bool, **details: Any) -> None:
    """A cell of a table may hold line breaks, and still gives one line."""
    print(
        json.dumps({**details, "text": text}, ensure_ascii=False) if as_json else re.sub("[\r\n]+", " ", text)
    )
