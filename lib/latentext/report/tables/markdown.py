"""Tables and text in Markdown, with nothing in them taken for markup."""

import re
import unicodedata

from latentext.report.tables.latex import Body, Figure

# An underscore inside a word is no markup, and brackets are none unless a link's target follows.
_MARKDOWN = re.compile(r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]")
_MARKDOWN_BLOCK = re.compile(r"^([0-9]+(?=[.)]( |$))|(?=[-+#=\[]))")


def one_line(text: str) -> str:
    return " ".join("".join(" " if unicodedata.category(each) == "Cc" else each for each in text).split())


def _markdown(text: str) -> str:
    text = _MARKDOWN.sub(r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown_text(text: str) -> str:
    """On one line, and with no markup."""
    return _markdown(one_line(text))


def _markdown_cell(cell: str | Figure) -> str:
    if isinstance(cell, Figure) and cell.is_best:
        return f"**{cell.number}**{_markdown(cell.rest)}"
    return _markdown(str(cell))


def markdown_table(header: list[list[str]], body: Body, caption: str, notes: list[str]) -> str:
    # Markdown has one header row, so each column carries its group's name.
    names = [" ".join(filter(None, labels)) for labels in zip(*header, strict=True)]
    cells = [list(map(_markdown_cell, row)) for row in [names, *body]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    table = "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
    first, *last = (_MARKDOWN_BLOCK.sub(r"\1\\", _markdown(text)) for text in [caption, *notes])
    return "\n\n".join(filter(None, [first, table, *last])) + "\n"
