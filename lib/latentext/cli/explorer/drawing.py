"""The explorer's HTML. Every sentence passes through `escape`."""

from collections.abc import Sequence
from html import escape

import numpy as np

WIDTH, HEIGHT, MARGIN = 900, 480, 24
ACCENT = "#c2410c"
LABEL_CHARACTERS = 50

STYLE = f"""
.sentences, .sentences tr, .sentences td, .sentences th {{ border: none !important; }}
.sentences {{ width: 100%; table-layout: fixed; overflow-wrap: anywhere; }}
.sentences td, .sentences th {{ text-align: left; padding: 3px 8px; }}
.sentences tr > :first-child {{ width: 4em; opacity: 0.6; }}
.sentences .current {{ background: {ACCENT}22; }}
.map circle:hover {{ r: 8; opacity: 1; }}
"""


def sentence_table(labels: Sequence[str], columns: dict[str, list[str]], current: int | None = None) -> str:
    """A column of sentences for each model."""
    rows = ["<tr><th></th>" + "".join(f"<th>{escape(name)}</th>" for name in columns) + "</tr>"]
    for row, cells in enumerate(zip(labels, *columns.values(), strict=True)):
        opening = '<tr class="current">' if row == current else "<tr>"
        rows.append(opening + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>")
    return f'<table class="sentences">{"".join(rows)}</table>'


def sentence_map(sentences: Sequence[str], points: np.ndarray, own: int) -> str:
    """`points` lie in the unit square. The last `own` sentences are the user's, and are labelled."""
    shapes = []
    pixels = MARGIN + points * [WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN]
    for row, (sentence, (x, y)) in enumerate(zip(sentences, pixels, strict=True)):
        mine = row >= len(sentences) - own
        look = f'r="7" fill="{ACCENT}"' if mine else 'r="4" fill="#64748b" opacity="0.55"'
        shapes.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" {look}><title>{escape(sentence)}</title></circle>')
        if mine:
            label = sentence if len(sentence) <= LABEL_CHARACTERS else sentence[:LABEL_CHARACTERS] + "…"
            place = f'x="{x + 11:.0f}"' if x < WIDTH / 2 else f'x="{x - 11:.0f}" text-anchor="end"'
            shapes.append(
                f'<text {place} y="{y + 5:.0f}" fill="{ACCENT}" font-weight="bold">{escape(label)}</text>'
            )
    frame = f'class="map" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="Map of sentences"'
    return f"<svg {frame}>{''.join(shapes)}</svg>"
