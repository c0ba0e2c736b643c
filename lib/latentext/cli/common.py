"""Arguments and output that the commands share."""

import functools
import inspect
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from latentext.vae.description import find_model_folder
from latentext.vae.options import DecodingOptions

if TYPE_CHECKING:
    from latentext.api.model import Model

ModelPath = Annotated[str, Argument(metavar="MODEL", help="A model folder or a Hugging Face Hub id.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on each line.")]

_DECODING = {
    "beams": Annotated[int, Option(help="Search with this many beams; 1 is greedy.")],
    "top_k": Annotated[int | None, Option(help="Sample among this many likeliest tokens.")],
    "top_p": Annotated[
        float | None, Option(help="Sample among the likeliest tokens up to this probability.")
    ],
    "temperature": Annotated[float | None, Option(help="Sample at this temperature.")],
    "max_tokens": Annotated[int | None, Option(help="The longest output; by default the model's own limit.")],
    "seed": Annotated[int, Option(help="Decides all random draws.")],
}


def with_decoding(command: Callable[..., None]) -> Callable[..., None]:
    """Show the command's `decoding` parameter as the flags above, checked before any model loads."""

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in _DECODING}
        command(decoding=DecodingOptions.parse(options, "options"), **arguments)

    signature = inspect.signature(command)
    parameters = [parameter for name, parameter in signature.parameters.items() if name != "decoding"]
    for name, annotation in _DECODING.items():
        default = DecodingOptions.model_fields[name].default
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        )
    wrapped.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped


def load(model: str, device: str) -> "Model":
    found = find_model_folder(model)  # first, so that a wrong path does not wait for torch

    from latentext.api.model import Model
    from latentext.training.cpu_tuning import tune_process

    tune_process()
    return Model(found, device)


def show(text: str, as_json: bool, **details: Any) -> None:
    print(json.dumps({**details, "text": text}, ensure_ascii=False) if as_json else text)
