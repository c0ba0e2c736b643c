"""The explorer's page, in Gradio."""

from typing import Any

import gradio as gr

from latentext.cli.explorer.answers import NO_MODEL, STEPS, Answers
from latentext.cli.explorer.drawing import STYLE
from latentext.cli.explorer.models import OfferedModels
from latentext.cli.explorer.panel import PRIVATE, Panel
from latentext.errors import LatentextError

LOOPBACK = "127.0.0.1"
TOWARD = "a large dog\na large wooden box\na large boat with sails\na large town"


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
    answers, choices = Answers(offered), [(offered.label(name), name) for name in offered.folders]
    with gr.Blocks(title="latentext explorer", analytics_enabled=False) as page:
        gr.Markdown("# latentext explorer")
        with gr.Row():
            first = gr.Dropdown(choices, value=choices[0][1], label="Model", min_width=280)
            others = [(NO_MODEL, NO_MODEL), *choices]
            second = gr.Dropdown(others, value=NO_MODEL, label="Compare with", min_width=280)
        with gr.Row():
            source = _line("First sentence", "a small bird that sings at night", min_width=280)
            target = _line("Second sentence", "a machine for cutting metal", min_width=280)
        tabs = {"Interpolate": _path_tab, "Edit": _edit_tab, "Traverse": _traverse_tab, "Map": _map_tab}
        shown = gr.State(next(iter(tabs)))
        with gr.Tabs() as bar:
            for name, build in tabs.items():
                with gr.Tab(name):
                    panel = build(answers, [first, second, source], target)
                panel.run_while_shown([source.submit, target.submit], shown, name)
            if offered.flow_folders:
                with gr.Tab("Dictionary"):
                    _dictionary_tab(answers)
        bar.select(_open_tab, None, shown, queue=False, **PRIVATE)
    return page


def _open_tab(event: gr.SelectData) -> str:
    return str(event.value)


def _line(label: str, value: str = "", **options: Any) -> gr.Textbox:
    return gr.Textbox(value, label=label, max_lines=1, **options)


def _button(text: str) -> gr.Button:
    return gr.Button(text, variant="primary")


def _path_tab(answers: Answers, shared: list[Any], target: gr.Textbox) -> Panel:
    with gr.Row(equal_height=True):
        shape = gr.Radio(["linear", "spherical"], value="linear", label="Path")
        position = gr.Slider(0, 1, value=0.5, step=1 / STEPS, label="Position")
    return Panel("path", answers.path, [*shared, target, shape], _button("Decode the path"), position)


def _edit_tab(answers: Answers, shared: list[Any], _: gr.Textbox) -> Panel:
    with gr.Row():
        toward, away = (
            gr.Textbox(
                text, label=label, info="One example on each line", lines=4, max_lines=8, min_width=280
            )
            for label, text in (("Toward", TOWARD), ("Away from", TOWARD.replace("large", "small")))
        )
    amount = gr.Slider(-3, 3, value=1, step=0.25, label="Amount")
    return Panel("edit", answers.edit, [*shared, toward, away, amount], _button("Edit the first sentence"))


def _traverse_tab(answers: Answers, shared: list[Any], _: gr.Textbox) -> Panel:
    with gr.Row(equal_height=True):
        fields = [
            _line("Radius around the first sentence", placeholder="automatic"),
            _line("Sweep one dimension", placeholder="all are resampled"),
            _line("Seed", "0"),
        ]
    panel = Panel("neighbours", answers.neighbours, [*shared, *fields], _button("Find neighbours"))
    panel.run_on([field.submit for field in fields])
    return panel


def _map_tab(answers: Answers, shared: list[Any], target: gr.Textbox) -> Panel:
    gr.Markdown(
        "A t-SNE map: near points are alike, but long distances mean little. Point at one, or tap it."
    )
    return Panel("map", answers.map, [*shared, target], _button("Draw the map"))


def _dictionary_tab(answers: Answers) -> None:
    flows = [(answers.offered.label(name), name) for name in answers.offered.flow_folders]
    flow = gr.Dropdown(flows, value=flows[0][1], label="Flow")
    with gr.Row():
        for name, answer, label, action in (
            ("definition", answers.definition, "Word to define", "Define"),
            ("words", answers.words, "Definition to look up", "Find words"),
        ):
            with gr.Column():
                field = _line(label)
                Panel(name, answer, [flow, field], _button(action)).run_on([field.submit])
