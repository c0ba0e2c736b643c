"""Commands that use a flow."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from latentext import load_flow
from latentext.api.streaming import read_vectors
from latentext.cli.common import Device, Json, show, with_decoding
from latentext.cli.files import Encoding
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError
from latentext.flow.description import find_flow
from latentext.vae.options import DecodingOptions

FlowPath = Annotated[str, Argument(metavar="FLOW", help="A flow's folder.")]


@with_decoding
def define(
    flow: FlowPath,
    decoding: DecodingOptions,
    words: Annotated[list[str] | None, Argument(help="Words of the flow's dictionary.")] = None,
    vectors: Annotated[Path | None, Option(help="A .npy file with a word vector in each row.")] = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print a definition for each word, or for each vector in a file."""
    if bool(words) == bool(vectors):
        raise LatentextError("give either words or --vectors FILE.npy")
    if words:
        for word, text in zip(words, load_flow(flow, device).define(words, **dict(decoding)), strict=True):
            show(text, as_json, word=word)
    elif vectors:
        given, size = read_vectors(vectors), find_flow(flow)[1].word_size
        if given.shape[1] != size:
            raise LatentextError(f"{vectors} has vectors of {given.shape[1]} numbers; this flow takes {size}")
        for row, text in enumerate(load_flow(flow, device)._definitions(given, dict(decoding)), start=1):
            show(text, as_json, row=row)


def lookup(
    flow: FlowPath,
    definition: Annotated[str, Argument(help="A definition, in quotes.")],
    count: Annotated[int, Option("--count", "-n", min=1, help="How many words.")] = 10,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print the words nearest to DEFINITION, each with its cosine."""
    for word, cosine in load_flow(flow, device).lookup(definition, count):
        print(
            json.dumps({"word": word, "cosine": cosine}, ensure_ascii=False)
            if as_json
            else f"{word}\t{cosine:.3f}"
        )


@with_decoding
def submit(
    flow: FlowPath,
    file: Annotated[Path, Argument(help="A CODWOE test file, such as en.test.defmod.json.")],
    output: Annotated[Path, Option("--output", "-o", help="The submission to write.")],
    decoding: DecodingOptions,
    track: Annotated[
        Literal["defmod", "revdict"] | None, Option(help="Detected from the file by default.")
    ] = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
    device: Device = "auto",
) -> None:
    """Answer a CODWOE test file in the shared task's format: glosses for vectors, or vectors for glosses."""
    from latentext.data.readers import codwoe

    FileSettings.parse({"encoding": encoding}, "options")
    check_output(output, overwrite, [file])
    about, items = find_flow(flow)[1], codwoe.read_items(file, encoding)
    if about.vectors in items[0]:
        codwoe.vectors_of(items[:1], about.vectors, file, about.word_size)  # another size means another kind
    if track == "revdict" or (not track and "gloss" in items[0] and ".defmod." not in str(items[0]["id"])):
        glosses = [entry.gloss for entry in codwoe.entries_of(items, file)]
        key, answers = about.vectors, load_flow(flow, device).vectors(glosses).tolist()
    else:
        vectors = codwoe.vectors_of(items, about.vectors, file, about.word_size)
        key, answers = "gloss", load_flow(flow, device).define_vectors(vectors, **dict(decoding))
    with output_path(output, overwrite) as path:
        submitted = [{"id": item["id"], key: answer} for item, answer in zip(items, answers, strict=True)]
        path.write_text(json.dumps(submitted, allow_nan=False) + "\n", encoding="utf-8", newline="")
    print(f"{output}: '{key}' for {len(items):,} items", file=sys.stderr)
