"""The inline tags and placeholders of a segment of XML, HTML or a program's messages."""

import re
from dataclasses import dataclass, field

from latentext.errors import LatentextError

TAG = re.compile(
    # In TMX and XLIFF, these hold the original format's code, which is no text. DITA's <ph> holds text.
    r"""<(?P<code>(?:bpt|ept|it|ut)(?=\s)|ph(?=[^<>]*(?:\s(?:id|x)=["']\d|>&lt;[^<>]*&gt;</ph>)))"""
    r"""(?:\s[^<>]*)?(?<!/)>.*?</(?P=code)>"""
    r"""|<(?P<slash>/?)(?P<name>\w[\w:.-]*)(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?/?>"""
    r"|<!--.*?-->|<\?.*?\?>",
    re.DOTALL,
)
ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]*|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
PLACEHOLDER = re.compile(
    r"\{\{[^{}<>]*\}\}|[$%]?\{[\w.]*(?:[:!][^{}<>]*)?\}"
    r"|%(?:\d+\$|\(\w+\))?[-+#]?\d*(?:\.\d+)?l{0,2}[sdifu@](?![A-Za-z])"
)
# TMX and XLIFF mark a range with two empty elements, whose partners may be in other segments.
_RANGE_STARTS, _RANGE_ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_NEVER_CLOSED = ("area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")
_RANGE = "a range"
MAX_DEPTH = 200


@dataclass
class Element:
    """A pair of tags with what it holds, or one tag or placeholder by itself."""

    name: str
    opening: str
    start: int
    """Where its content starts and ends in the segment. Without content, where it stands."""
    end: int
    closing: str = ""
    children: list["Element"] = field(default_factory=list)

    def markup(self) -> str:
        """Without any text."""
        return self.opening + "".join(child.markup() for child in self.children) + self.closing


def parse_markup(segment: str, where: str) -> Element:
    """The whole segment, as an element without tags."""
    opened = [Element("", "", 0, len(segment))]

    def leave_unclosed(until: str) -> None:
        while opened[-1].name != until and opened[-1].name in (_RANGE, *_NEVER_CLOSED):
            lone = opened.pop()
            opened[-1].children += lone.children
            lone.start, lone.children = lone.end, []

    for found in re.finditer(f"{TAG.pattern}|{PLACEHOLDER.pattern}", segment, re.DOTALL):
        name = (found["code"] or found["name"] or "").lower()
        is_empty = not found["name"] or found[0].endswith("/>")
        is_range = is_empty and name in (*_RANGE_STARTS, *_RANGE_ENDS)
        ends_range = is_range and name in _RANGE_ENDS and opened[-1].name == _RANGE
        if found["slash"] or ends_range:
            leave_unclosed(name := _RANGE if ends_range else name)
            if opened[-1].name != name:
                raise _ill_formed(where, f"{found[0][:40]} closes no tag that is open there")
            element = opened.pop()
            element.end, element.closing = found.start(), found[0]
        elif not is_empty or (is_range and name in _RANGE_STARTS):
            opened.append(Element(_RANGE if is_range else name, found[0], found.end(), found.start()))
            opened[-2].children.append(opened[-1])
        else:
            opened[-1].children.append(Element(name, found[0], found.start(), found.start()))
        if len(opened) > MAX_DEPTH:
            raise LatentextError(f"{where}: over {MAX_DEPTH} tags are open at once; split the segment")
    leave_unclosed("")
    if len(opened) > 1:
        raise _ill_formed(where, f"{opened[-1].opening[:40]} is never closed")
    return opened[0]


def _ill_formed(where: str, problem: str) -> LatentextError:
    return LatentextError(f"{where}: {problem}; correct the tags, or write &lt; for a < that is text")
