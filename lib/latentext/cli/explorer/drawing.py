"""The explorer's HTML. Every sentence passes through `escape`."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from latentext.cli.common import UNCHANGED
from latentext.vae.editing.changes import Edit, Edited

ACCENT = "#c2410c"

STYLE = f"""
.sentences, .sentences tr, .sentences td, .sentences th {{ border: none !important; }}
.sentences {{ width: 100%; table-layout: fixed; overflow-wrap: anywhere; }}
.sentences td, .sentences th {{ text-align: left; padding: 3px 8px; vertical-align: top; }}
.sentences tr > :first-child {{ width: 3.8em; opacity: 0.6; white-space: nowrap; }}
.sentences .current {{ background: {ACCENT}22; }}
.inputs, .hint {{ opacity: 0.75; overflow-wrap: anywhere; }}
.problem {{ color: #dc2626 !important; overflow-wrap: anywhere; }}
.labelled {{ overflow-wrap: anywhere; margin: 6px 0; }}
.labelled small {{ display: block; opacity: 0.7; }}
.labelled del {{ background: #dc262633; }}
.labelled ins {{ background: #16a34a40; text-decoration: none; font-weight: bold; }}
.busy::before {{
  content: ""; display: inline-block; width: 1em; height: 1em; margin-right: 0.5em; vertical-align: middle;
  border: 2px solid {ACCENT}; border-right-color: transparent; border-radius: 50%;
  animation: turning 1s linear infinite;
}}
@keyframes turning {{ to {{ transform: rotate(1turn); }} }}
.map {{ position: relative; height: min(440px, 90vw); margin: 14px 14px 5.5em; }}
.map .point {{ outline: none; cursor: pointer; }}
.map .dot {{
  position: absolute; width: 18px; height: 18px; margin: -9px; border-radius: 50%; box-sizing: border-box;
  padding: 5px; background: #64748b99 content-box;
}}
.map .own .dot {{
  padding: 0; background: {ACCENT}; color: white; font: bold 12px/18px sans-serif;
  text-align: center; z-index: 1;
}}
.map .point:is(:hover, :focus) .dot {{ outline: 2px solid {ACCENT}; }}
.map .said {{
  display: none; position: absolute; top: calc(100% + 14px); left: -14px; right: -14px; height: 4.2em;
  overflow: auto; overflow-wrap: anywhere; background: var(--body-background-fill); font-weight: bold;
}}
.map .point:is(:hover, :focus) .said {{ display: block; }}
.map .point:hover .said {{ z-index: 2; }}
"""


def note(text: str, kind: str) -> str:
    """`kind` is hint, busy, problem or inputs."""
    return f'<p class="{kind}">{escape(text)}</p>'


def labelled(sentences: Mapping[str, str]) -> str:
    return "".join(_under(label, escape(text)) for label, text in sentences.items())


def _under(label: str, markup: str) -> str:
    return f'<p class="labelled"><small>{escape(label)}</small><span>{markup}</span></p>'


def marked_edits(edits: Mapping[str, Edited]) -> str:
    return "".join(
        _under(f"{label}: {'; '.join(map(_outcome, edited.sentences))}", _marked(edited))
        for label, edited in edits.items()
    )


def _outcome(edit: Edit) -> str:
    return f"score {edit.score:.1f}" if edit.outcome == "edited" else f"unchanged, {UNCHANGED[edit.outcome]}"


def _marked(edited: Edited) -> str:
    markup, done = "", 0
    for start, end, old, new in edited.changes:
        markup += escape(edited.input[done:start])
        markup += (old and f"<del>{escape(old)}</del>") + (new and f"<ins>{escape(new)}</ins>")
        done = end
    return markup + escape(edited.input[done:])


def sentence_table(
    labels: Sequence[str], columns: Mapping[str, list[str]], current: int | None = None
) -> str:
    """A column of sentences for each model."""
    rows = ["<tr><th></th>" + "".join(f"<th>{escape(name)}</th>" for name in columns) + "</tr>"]
    for row, cells in enumerate(zip(labels, *columns.values(), strict=True)):
        opening = '<tr class="current">' if row == current else "<tr>"
        rows.append(opening + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>")
    return f'<table class="sentences">{"".join(rows)}</table>'


def sentence_map(title: str, sentences: Sequence[str], points: np.ndarray, own: int) -> str:
    """`points` lie in the unit square. The last `own` sentences are the user's, and are numbered.

    A point's sentence appears under the map, where it covers no other point.
    """
    shapes = []
    for number, (sentence, (x, y)) in enumerate(
        zip(sentences, points, strict=True), start=own + 1 - len(sentences)
    ):
        kind, mark = ("point own", number) if number > 0 else ("point", "")
        dot = f'<span class="dot" style="left: {x:.1%}; top: {y:.1%}">{mark}</span>'
        shapes.append(
            f'<span class="{kind}" tabindex="0">{dot}<span class="said">{escape(sentence)}</span></span>'
        )
    return f'<h4>{escape(title)}</h4><div class="map">{"".join(shapes)}</div>'
