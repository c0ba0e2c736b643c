"""The id and tab that other aligners' files have before each sentence, or before its links."""

import re

from latentext.errors import LatentextError

ID = re.compile(r"\S*\d\S*|id", re.IGNORECASE)
"""It has a digit, or is the header of a column of ids."""


class IdColumn:
    """Takes the ids off one file's lines. Either all lines have one or none has, or a word could be lost."""

    def __init__(self, label: str, unless: re.Pattern[str] | None = None) -> None:
        """What matches `unless` is no id."""
        self.label, self.unless = label, unless
        self.first_line, self.has_ids = 0, False

    def split(self, number: int, line: str) -> tuple[str | None, str]:
        """The id, and the rest of the line."""
        if (self.first_line and not self.has_ids and "\t" not in line) or not line.strip():
            return None, line
        start, tab, rest = line.lstrip().partition("\t")
        start = start.strip()
        if self.unless and self.unless.fullmatch(start):
            is_id = False
        elif self.has_ids:
            is_id = bool(ID.fullmatch(start) or (tab and " " not in start))
        else:
            is_id = bool(tab and ID.fullmatch(start))
        if not self.first_line:
            self.first_line, self.has_ids = number, is_id
        if is_id != self.has_ids:
            raise LatentextError(
                f"{self.label}, line {number}: {'an' if is_id else 'no'} id and tab at its start, "
                f"unlike line {self.first_line}; give every line that first column, or none"
            )
        return (start, rest) if is_id else (None, line)
