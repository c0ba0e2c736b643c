"""The command that starts the explorer."""

from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Option

from latentext.cli.common import Device
from latentext.errors import LatentextError


def explore(
    models: Annotated[
        list[str] | None, Argument(help="Models, or folders to search for them. Default: results.")
    ] = None,
    sentences: Annotated[
        str | None, Option(help="A file of sentences for the map. Default: the corpus's test split.")
    ] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Serve a page for exploring models, to this machine only."""
    from latentext.cli.explorer.models import OfferedModels

    offered = OfferedModels(models or ["results"], sentences, device)
    if find_spec("gradio") is None:
        raise LatentextError(
            "the explorer needs Gradio; run `pip install '.[explorer]'` in latentext's folder"
        )

    from latentext.cli.explorer.page import serve

    serve(offered, port)
