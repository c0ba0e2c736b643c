"""Sentences and their translations as people keep them: in lines, a table or a translation memory."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from latentext.data.readers.lines import ENCODING_OPTION, open_bytes, read_lines
from latentext.data.readers.parallel import read_sentences
from latentext.data.readers.sentences import read_columns
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError, first_line

_MEMORY_NAME = re.compile(r"\.(tmx|xlf|(sdl|mq)?xliff)(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)
_UNITS = ("{*}tu", "{*}trans-unit", "{*}segment")
"""Of TMX, XLIFF 1 and XLIFF 2."""
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = {"bpt": "", "ept": "", "it": "", "ph": " ", "ut": " ", "x": " "}
"""Elements for the original format's code, and what takes their place. A lone one may be a line break."""


class Bitext(NamedTuple):
    path: Path | str
    target_path: Path | str | None = None
    columns: Sequence[str] | None = None
    """The source's and the target's: a table's columns, or a TMX file's languages."""
    encoding: str | None = None

    @property
    def is_memory(self) -> bool:
        return bool(_MEMORY_NAME.search(str(self.path)))

    @property
    def unit(self) -> str:
        """What `rows` numbers."""
        return "unit" if self.is_memory else "line"

    def rows(self) -> Iterator[tuple[int, str, str]]:
        """Each pair's number in the file, its source and its target."""
        settings = FileSettings.parse({"encoding": self.encoding}, "options")
        if self.target_path and (self.is_memory or self.columns):
            raise LatentextError(f"{self.path} holds both languages; leave {self.target_path} out")
        if self.is_memory:
            return ((number, *sides) for number, sides in enumerate(self._memory_pairs(), start=1))
        if self.columns:
            rows = read_columns(self.path, self.columns, settings, with_empty=True)
            return ((number, one, other) for number, (one, other) in rows)
        return read_sentences(self.path, self.target_path, self.encoding, raw=True)

    def without(self, kept: dict[int, bool]) -> list[str]:
        """The text of each file, less the pairs that are not `kept`. That has every number of `rows`."""
        if self.is_memory:
            root = self._memory()
            for number, unit in enumerate(list(root.iter(*_UNITS)), start=1):
                if not kept[number]:
                    _remove(unit)
            return [
                etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True).decode() + "\n"
            ]
        texts = []
        for path in filter(None, (self.path, self.target_path)):
            lines, keeping = [], True  # a header stays, and a row may go on over several lines
            for number, line in read_lines(path, self.encoding, not self.columns, ENCODING_OPTION):
                if keeping := kept.get(number, keeping):
                    lines.append(f"{line}\n")
            texts.append("".join(lines))
        return texts

    def _memory(self) -> Any:
        """The XML names its own encoding."""
        with open_bytes(self.path) as opened:
            content = opened.stream.read()
        try:
            root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", no_network=True))
        except etree.XMLSyntaxError as error:
            raise LatentextError(
                f"{self.path} is not a complete XML file ({first_line(error)}); export it again"
            ) from None
        if (kind := etree.QName(root).localname) not in ("tmx", "xliff"):
            raise LatentextError(f"{self.path} starts with <{kind}>; export it as TMX or XLIFF")
        return root

    def _memory_pairs(self) -> Iterator[tuple[str, str]]:
        root = self._memory()
        if etree.QName(root).localname == "xliff":
            if self.columns:
                raise LatentextError(f"{self.path}: XLIFF has one source and one target; name no languages")
            for unit in root.iter(*_UNITS):
                yield _text(unit.find("{*}source")), _text(unit.find("{*}target"))
            return
        units = [
            {
                _language(each.get(_XML_LANG) or each.get("lang")): each.find("{*}seg")
                for each in unit.iter("{*}tuv")
            }
            for unit in root.iter(*_UNITS)
        ]
        if present := list(dict.fromkeys(language for unit in units for language in unit)):
            source, target = self._languages(present, _language(root.xpath("string(*/@srclang)")))
            yield from ((_text(unit.get(source)), _text(unit.get(target))) for unit in units)

    def _languages(self, present: list[str], source: str) -> list[str]:
        def named(name: str) -> str | None:
            """`en` stands for `en-us`, and the other way round, if that is the only English."""
            found = [each for each in present if each.split("-")[0] == name or each == name.split("-")[0]]
            return name if name in present else found[0] if len(found) == 1 else None

        chosen = sorted(present, key=lambda each: each != named(source))
        if self.columns:
            chosen = [found for name in self.columns if (found := named(_language(name)))]
        if len(chosen) != 2 or chosen[0] == chosen[1]:
            raise LatentextError(
                f"{self.path} has the languages {', '.join(present)}; "
                "name two of them with --languages (in Python, `columns`)"
            )
        return chosen


def _language(code: str | None) -> str:
    return (code or "").lower().replace("_", "-")


def _text(element: Any) -> str:
    if element is None:
        return ""
    for code in list(element.iter(*(f"{{*}}{name}" for name in _CODES))):
        code.clear(keep_tail=True)
        code.text = _CODES[etree.QName(code).localname]
    return " ".join("".join(element.itertext()).split())


def _remove(element: Any) -> None:
    """A unit of XLIFF 2 goes with its last segment."""
    parent = element.getparent()
    parent.remove(element)
    if parent.tag.endswith("}unit") and parent.find("{*}segment") is None:
        parent.getparent().remove(parent)
