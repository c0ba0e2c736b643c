"""Rewrites the reference pages under docs/. Run it at the top of a clone."""

from pathlib import Path

from latentext.manual import commands, credits, keys, python
from latentext.storage.files import write_text

NOTICE = "<!-- `python -m latentext.manual` writes this page from the code. -->"


def pages() -> dict[str, str]:
    """Each page's text, by its file name."""
    writers = {"keys.md": keys, "commands.md": commands, "python.md": python, "credits.md": credits}
    return {name: "\n\n".join([*writer.blocks(), NOTICE]) + "\n" for name, writer in writers.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        write_text(Path("docs", name), text)
