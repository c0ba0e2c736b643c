"""The explorer's page, in Gradio."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import gradio as gr
import numpy as np

from latentext.cli.explorer.drawing import STYLE, sentence_map, sentence_table
from latentext.cli.explorer.models import OfferedModels
from latentext.data.readers.sentences import clean
from latentext.errors import CutOffWarning, LatentextError
from latentext.report.figures.projection import flatten

STEPS = 10
NEIGHBOURS = 8
NO_MODEL = "nothing"
LOOPBACK = "127.0.0.1"
Paths = dict[str, list[str]]


def serve(offered: OfferedModels, port: int | None) -> None:
    page = build_page(offered)
    try:
        _, address, _ = page.launch(
            server_name=LOOPBACK,
            server_port=port,
            share=False,
            quiet=True,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            prevent_thread_lock=True,
            footer_links=[],
            css=STYLE,
            # The default theme would fetch its fonts from the internet.
            theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        )
    except OSError:
        raise LatentextError(f"port {port or 7860} is not free; choose another with --port") from None
    print(f"Open {address} in a browser. Ctrl-C stops the explorer.", flush=True)
    page.block_thread()


def build_page(offered: OfferedModels) -> gr.Blocks:
    names = list(offered.folders)

    def chosen(first: str, second: str) -> list[str]:
        return [name for name in dict.fromkeys([first, second]) if name != NO_MODEL]

    def interpolate(first: str, second: str, source: str, target: str, shape: str) -> Paths:
        with _shown_on_page():
            _require_words(source, target)
            return {
                name: offered.model(name).interpolate(
                    source, target, steps=STEPS, spherical=shape == "spherical"
                )
                for name in chosen(first, second)
            }

    def traverse(first: str, second: str, source: str, radius: str, dimension: str, seed: int | None) -> str:
        with _shown_on_page():
            _require_words(source)
            options = {
                "count": NEIGHBOURS,
                "radius": radius.strip() or None,
                "dimension": dimension.strip() or None,
                "seed": seed or 0,
            }
            found = {name: offered.model(name).traverse(source, **options) for name in chosen(first, second)}  # type: ignore[arg-type]
        return sentence_table([str(row + 1) for row in range(NEIGHBOURS)], found)

    def draw(first: str, second: str, source: str, target: str) -> str:
        maps = []
        for name in chosen(first, second):
            with _shown_on_page():
                _require_words(source, target)
                sentences, vectors = offered.background(name)
                points = flatten(np.concatenate([vectors, offered.model(name).encode([source, target])]))
            maps.append(f"<h4>{escape(name)}</h4>{sentence_map([*sentences, source, target], points, own=2)}")
        return "".join(maps)

    with gr.Blocks(title="latentext explorer", analytics_enabled=False) as page:
        gr.Markdown("# latentext explorer")
        with gr.Row():
            first = gr.Dropdown(names, value=names[0], label="Model")
            second = gr.Dropdown([NO_MODEL, *names], value=NO_MODEL, label="Compare with")
        with gr.Row():
            source = gr.Textbox("a small bird that sings at night", label="First sentence", max_lines=1)
            target = gr.Textbox("a machine for cutting metal", label="Second sentence", max_lines=1)
        # One queue for all work, so that no two requests load models or use the device at once.
        queued = {"concurrency_id": "models", "api_visibility": "private"}

        with gr.Tab("Interpolate"):
            with gr.Row(equal_height=True):
                shape = gr.Radio(["linear", "spherical"], value="linear", label="Path")
                position = gr.Slider(0, 1, value=0.5, step=1 / STEPS, label="Position")
                go = gr.Button("Decode the path", variant="primary")
            here = gr.Textbox(label="Sentence at this position", interactive=False)
            table, paths = gr.HTML(elem_id="path"), gr.State({})
            decoded = gr.on(
                [go.click, source.submit, target.submit],
                interpolate,
                [first, second, source, target, shape],
                paths,
                show_progress_on=here,
                **queued,
            )
            for trigger in (decoded.success, position.change):
                trigger(
                    _at_position,
                    [paths, position],
                    [here, table],
                    show_progress="hidden",
                    api_visibility="private",
                )

        with gr.Tab("Traverse"):
            with gr.Row(equal_height=True):
                radius = gr.Textbox(
                    label="Radius around the first sentence", placeholder="automatic", max_lines=1
                )
                dimension = gr.Textbox(
                    label="Sweep one dimension", placeholder="all are resampled", max_lines=1
                )
                seed = gr.Number(0, label="Seed", precision=0, minimum=0)
            inputs = [first, second, source, radius, dimension, seed]
            gr.Button("Find neighbours", variant="primary").click(
                traverse, inputs, gr.HTML(elem_id="neighbours"), **queued
            )

        with gr.Tab("Map"):
            gr.Markdown(
                "A t-SNE map: near points are alike, but long distances mean little. Hover to read a point."
            )
            inputs = [first, second, source, target]
            gr.Button("Draw the map", variant="primary").click(draw, inputs, gr.HTML(elem_id="map"), **queued)

        if offered.flow_folders:
            with gr.Tab("Dictionary"):
                _dictionary_tab(offered, queued)
    return page


def _dictionary_tab(offered: OfferedModels, queued: dict[str, str]) -> None:
    def define(name: str, word: str) -> str:
        with _shown_on_page():
            return offered.flow(name).define(word)

    def look_up(name: str, definition: str) -> str:
        with _shown_on_page():
            found = offered.flow(name).lookup(definition)
        return sentence_table([f"{cosine:.2f}" for _, cosine in found], {"Word": [word for word, _ in found]})

    flows = list(offered.flow_folders)
    flow = gr.Dropdown(flows, value=flows[0], label="Flow")
    with gr.Row():
        with gr.Column():
            word = gr.Textbox(label="Word to define", max_lines=1)
            button, answer = (
                gr.Button("Define", variant="primary"),
                gr.Textbox(label="Its definition", interactive=False),
            )
            gr.on([button.click, word.submit], define, [flow, word], answer, **queued)
        with gr.Column():
            definition = gr.Textbox(label="Definition to look up", max_lines=1)
            button, words = gr.Button("Find words", variant="primary"), gr.HTML(elem_id="words")
            gr.on([button.click, definition.submit], look_up, [flow, definition], words, **queued)


def _require_words(*sentences: str) -> None:
    for place, sentence in zip(("first", "second"), sentences, strict=False):
        if not clean(sentence):
            raise LatentextError(f"the {place} sentence is blank; type some words")


def _at_position(paths: Paths, position: float | None) -> tuple[str, str]:
    step = min(max(round((position or 0) * STEPS), 0), STEPS)
    labels = [f"{index / STEPS:.1f}" for index in range(STEPS + 1)]
    table = sentence_table(labels, paths, step) if paths else ""
    return "\n".join(path[step] for path in paths.values()), table


@contextmanager
def _shown_on_page() -> Iterator[None]:
    """Gradio renders its messages as HTML, and ours can quote a sentence."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CutOffWarning)
            yield
    except LatentextError as error:
        raise gr.Error(escape(str(error)), print_exception=False) from None
    for warning in caught:
        if isinstance(warning.message, CutOffWarning):
            gr.Warning(str(warning.message))
