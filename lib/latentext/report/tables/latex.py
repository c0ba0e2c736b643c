"""A booktabs table that can go into a paper as it is."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

WIDEST_PANEL = 8
"""Columns of figures. A wider table is set in several panels, one above the other."""
PAGE_CHARACTERS, PAGE_LINES = 100, 44
"""What a page holds in type that can still be read. A table of sentences is wrapped and continued to fit."""
NARROWEST_COLUMN = 16
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon phi chi psi omega"  # noqa: E501
_LATEX = {
    **{character: "\\" + character for character in "%&_#${}"},
    # After `\\` or a rule, these would be read as the command's option.
    **{character: "{" + character + "}" for character in "[]*"},
    # pdfLaTeX knows accented Latin letters, but neither Greek nor mathematical signs.
    **{chr(ord("α") + i): f"$\\{name}$" if name != "o" else "$o$" for i, name in enumerate(_GREEK.split())},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "Δ": r"$\Delta$",
    "Σ": r"$\Sigma$",
    "↓": r"$\downarrow$",
    "−": "$-$",
    "≈": r"$\approx$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "\ufffd": "?",
}
_NEED_T1 = "«»ÐÞðþĄąĐđĘęĮįŊŋŲųǪǫ˛‚„‹›"  # pdfLaTeX knows them, but its default font encoding has none


class Figure(NamedTuple):
    """A cell whose number is set flush right. A column's have as many decimals, so those align."""

    number: str
    rest: str
    is_best: bool

    def __str__(self) -> str:
        return self.number + self.rest


Body = Sequence[Sequence[str | Figure]]


def latex_table(name: str, header: list[list[str]], body: Body, caption: str, notes: list[str]) -> str:
    """LaTeX numbers a table itself, so the source's number is left out of the caption."""
    caption = re.sub(r"^Table \d+: (.)", lambda found: found[1].upper(), caption)
    figures = [any(isinstance(row[index], Figure) for row in body) for index in range(len(header[0]))]
    if any(figures):
        pages = [list(_figure_panels(header, body, figures))]
    else:
        pages = _text_pages(header, [list(map(str, row)) for row in body])
    label = rf"\label{{tab:{re.sub(r'[^A-Za-z0-9]', '-', name)}}}"
    first = [rf"\caption{{{_latex(caption)}}}\smallskip", label]
    continued = [r"\addtocounter{table}{-1}\caption[]{Continued.}\smallskip"]
    pages[-1] += [rf"{{\footnotesize\raggedright {_latex(note)}\par}}" for note in notes]
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for index, page in enumerate(pages):
        inside = [r"\centering", *(continued if index else first), *page]
        lines += [r"\begin{table}", *_latex_fallbacks("".join(inside)), *inside, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _figure_panels(header: list[list[str]], body: Body, figures: list[bool]) -> Iterator[str]:
    """Each has the leading columns, and whole groups of the others."""
    first = figures.index(True)
    keys = header[0] if header[1:] else range(len(figures))
    groups = [list(own) for _, own in groupby(range(first, len(figures)), keys.__getitem__)]
    together = math.ceil(len(groups) / math.ceil((len(figures) - first) / WIDEST_PANEL))
    for start in range(0, len(groups), together):
        columns = [*range(first), *chain(*groups[start : start + together])]
        labels = [[row[index] for index in columns] for row in header]
        cells = [[row[index] for index in columns] for row in body]
        yield from _tabular(labels, cells, [figures[index] for index in columns])


def _text_pages(header: list[list[str]], body: list[list[str]]) -> list[list[str]]:
    longest = [max(map(len, column)) for column in zip(*header, *body, strict=True)]
    fitting = (
        limit
        for limit in range(PAGE_CHARACTERS, NARROWEST_COLUMN, -1)
        if sum(min(length, limit) + 2 for length in longest) <= PAGE_CHARACTERS
    )
    limit = next(fitting, NARROWEST_COLUMN)
    pages: list[list[list[str]]] = [[]]
    used = 0
    for row in body:
        height = max(1, *(len(textwrap.wrap(cell, limit)) for cell in row))
        if used and used + height > PAGE_LINES:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return [_tabular(header, rows, [False] * len(longest), limit) for rows in pages]


def _tabular(header: list[list[str]], body: Body, figures: list[bool], limit: float = math.inf) -> list[str]:
    """A column of figures takes two of LaTeX's. Text of more than `limit` characters is wrapped."""
    widths = [1 + is_figure for is_figure in figures]
    counts = [all(re.fullmatch(r"[\d,]*", str(row[index])) for row in body) for index in range(len(figures))]
    kinds = [
        "r@{}l" if is_figure else "lr"[is_count] for is_figure, is_count in zip(figures, counts, strict=True)
    ]
    return [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(kinds) or 'l'}}}",
        r"\toprule",
        *(_groups(labels, widths) for labels in header[:-1]),
        _latex_row([_spanning(*column, limit) for column in zip(header[-1], widths, strict=True)]),
        r"\midrule",
        *(_latex_row([_cell(*column, limit) for column in zip(row, figures, strict=True)]) for row in body),
        r"\bottomrule",
        r"\end{tabular}}\par\smallskip",
    ]


def _spanning(label: str, span: int, limit: float = math.inf) -> str:
    return rf"\multicolumn{{{span}}}{{c}}{{{_latex(label)}}}" if span > 1 else _wrapped(label, limit)


def _wrapped(text: str, limit: float) -> str:
    """A letter is about half an em wide. Later lines are indented, to tell them from the next row."""
    if len(text) <= limit:
        return _latex(text)
    return rf"\parbox[t]{{{limit / 2:g}em}}{{\raggedright\hangindent1em\strut {_latex(text)}\strut}}"


def _groups(labels: list[str], widths: list[int]) -> str:
    cells, rules, start = [], "", 1
    for label, columns in groupby(zip(labels, widths, strict=True), lambda column: column[0]):
        span = sum(width for _, width in columns)
        cells.append(_spanning(label, span))
        if label and span > 1:
            rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}"
        start += span
    return _latex_row(cells) + rules


def _cell(cell: str | Figure, among_figures: bool, limit: float) -> str:
    if not isinstance(cell, Figure):
        return _wrapped(cell, limit) + " &" * among_figures
    number = rf"\textbf{{{_latex(cell.number)}}}" if cell.is_best else _latex(cell.number)
    return f"{number} & " + (rf"{{\scriptsize{{}}{_latex(cell.rest)}}}" if cell.rest else "")


def _latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in unicodedata.normalize("NFC", text))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # no ligatures: `--cores` keeps its two hyphens


def _latex_row(cells: Sequence[str]) -> str:
    # `\cmidrule` and `\midrule` look ahead for a parenthesis or bracket.
    return re.sub(r"^\(", "{(}", " & ".join(cells)) + r" \\"


def _latex_fallbacks(text: str) -> list[str]:
    """pdfLaTeX stops at a character that it cannot set, so print its code. Other engines ignore this."""
    lines = []
    for character in sorted(each for each in set(text) if not each.isascii()):
        name = rf"u8:\detokenize{{{character}}}"
        needed = r"\csname f@encoding\endcsname\string\th" if character in _NEED_T1 else name
        define = rf"\expandafter\def\csname {name}\endcsname{{(U+{ord(character):04X})}}"
        lines.append(rf"\ifcsname {needed}\endcsname\else{define}\fi")
    return lines
