"""fast_align's flags for `latentext align`, and its companion `atools`."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from latentext.align.settings import FastAlignOptions, Symmetrization
from latentext.cli.common import with_flags
from latentext.cli.files import Encoding
from latentext.cli.outputs import check_output, output_path
from latentext.data.readers.lines import read_lines
from latentext.data.readers.links import Link, link_lines
from latentext.data.readers.parallel import Pair, read_pairs
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError

_FLAGS: dict[str, tuple[str, Any, str]] = {
    "favor_diagonal": ("-d", bool, "Prefer links near the diagonal."),
    "optimize_tension": ("-o", bool, "Learn how strongly to prefer the diagonal."),
    "variational_bayes": ("-v", bool, "Put a Dirichlet prior on the table."),
    "iterations": ("-I", int, "Iterations of EM; 5 by default."),
    "p0": ("-q", float, "The probability of no link; 0.08 by default."),
    "no_null_word": ("-N", bool, "Link every word."),
    "alpha": ("-a", float, "The strength of the Dirichlet prior; 0.01 by default."),
    "diagonal_tension": ("-T", float, "The first tension; 4 by default. Implies -d."),
    "print_scores": ("-s", bool, "Add ||| and the log-probability to each line."),
    "conditional_probabilities": ("-p", Path, "Write the table of log-probabilities here."),
    "beam_threshold": ("-t", float, "Which entries -p keeps; -4."),
    "force_align": ("-f", Path, "Align with a table from -p, without training."),
    "mean_srclen_multiplier": ("-m", float, "For -f: target length over source length; 1."),
    "thread_buffer_size": ("-b", int, "Has no effect."),
}
USUAL_FLAGS = {"favor_diagonal", "optimize_tension", "variational_bayes"}
LINES_AT_ONCE = 5000
LARGEST_DISPLAY = 2000


with_fast_align_flags = with_flags(
    "flags",
    {
        name: Annotated[kind | None, Option(letter, f"--{name}", help=f"As in fast_align: {text}")]
        for name, (letter, kind, text) in _FLAGS.items()
    },
    lambda values: {name: value for name, value in values.items() if value is not None},
)


def run_fast_align(
    file: str,
    target: str | None,
    encoding: str | None,
    reverse: bool,
    flags: dict[str, Any],
    threads: int,
    overwrite: bool,
) -> None:
    options = FastAlignOptions.parse(
        flags | ({"favor_diagonal": True} if "diagonal_tension" in flags else {}), "options"
    )
    pairs = read_pairs(file, target, encoding, lower=False)
    if options.force_align:
        _force(options.force_align, pairs, reverse, options)
    else:
        if options.conditional_probabilities:
            check_output(options.conditional_probabilities, overwrite, [file, target])
        _train(pairs, reverse, options, threads, overwrite)


def _links_line(chosen: Sequence[int], reverse: bool) -> str:
    return " ".join(f"{j}-{i}" if reverse else f"{i}-{j}" for j, i in enumerate(chosen) if i >= 0)


def _train(
    pairs: Iterator[Pair], reverse: bool, options: FastAlignOptions, threads: int, overwrite: bool
) -> None:
    from latentext.align.fast_align import table_lines, train
    from latentext.api.aligner import alignable_text, require_words

    text = alignable_text(pairs, "line")
    require_words(text)
    text = text.swapped() if reverse else text
    trained = train(text, options, threads)
    # fast_align's force_align.py reads these two lines.
    print(f"expected target length = source length * {trained.length_ratio:g}", file=sys.stderr)
    print(f"final tension: {trained.tension:g}", file=sys.stderr)
    for (start, end), score in zip(pairwise(text.target.offsets.tolist()), trained.scores, strict=True):
        line = _links_line(trained.chosen[start:end].tolist(), reverse)
        print(f"{line} ||| {score:g}" if options.print_scores else line)
    if options.conditional_probabilities:
        with (
            output_path(options.conditional_probabilities, overwrite) as path,
            path.open("w", encoding="utf-8") as table,
        ):
            table.writelines(table_lines(trained.table, text, options))


def _force(table: Path, pairs: Iterator[Pair], reverse: bool, options: FastAlignOptions) -> None:
    from latentext.align.fast_align import ForcedAligner
    from latentext.data.build.pairs import is_alignable

    aligner, total = ForcedAligner(table, options), 0.0
    for number, pair in enumerate(pairs, start=1):
        if not is_alignable(pair, f"line {number}"):
            print(f"warning: line {number}: an empty side, so no links", file=sys.stderr)
            chosen, score = list[int](), float("-inf")
        else:
            chosen, score = aligner.align(*(pair[::-1] if reverse else pair))
            total += score
        fields = [*pair[0], "|||", *pair[1], "|||", _links_line(chosen, reverse), "|||", f"{score:g}"]
        print(*filter(None, fields), flush=True)
    print(f"TOTAL LOG PROB {total:g}", file=sys.stderr)


def atools(
    first: Annotated[
        str, Option("-i", "--input_1", help="A line of links for each pair; - is standard input.")
    ],
    command: Annotated[
        Literal[Symmetrization, "intersect", "invert", "convert", "display", "fmeasure"],
        Option("-c", "--command"),
    ],
    second: Annotated[
        str | None, Option("-j", "--input_2", help="The other direction's, or the right ones for fmeasure.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Symmetrise two files of links, or invert, show or score one, as fast_align's atools does."""
    FileSettings.parse({"encoding": encoding}, "options")
    if command in ("invert", "convert", "display"):
        if second:
            raise LatentextError(f"{command} takes one file; leave -j out")
        for links in _link_lines(first, encoding):
            if command == "display":
                print(_grid(links), end="\n\n")
            _print_links([(j, i) for i, j in links] if command == "invert" else links, first == "-")
        return
    if not second:
        raise LatentextError(f"{command} takes two files; give the second with -j")
    both = _in_step(first, second, encoding)
    if command == "fmeasure":
        _print_f_measure(both)
        return

    from latentext.align.symmetrize import combine_lists

    piped = "-" in (first, second)  # the other end may wait for each answer
    while part := list(islice(both, 1 if piped else LINES_AT_ONCE)):
        ones, others = zip(*part, strict=True)
        for combined in combine_lists(ones, others, "intersection" if command == "intersect" else command):
            _print_links(combined, piped)


def _link_lines(path: str, encoding: str | None) -> Iterator[set[Link]]:
    for links in link_lines(path, read_lines(path, encoding, parallel=True, option="--encoding")):
        yield {(link.source, link.target) for link in links}


def _in_step(first: str, second: str, encoding: str | None) -> Iterator[tuple[set[Link], set[Link]]]:
    """Standard input, named twice, gives its lines to the two in turn."""
    ones = _link_lines(first, encoding)
    others = ones if first == second == "-" else _link_lines(second, encoding)
    for number, (one, other) in enumerate(zip_longest(ones, others), start=1):
        if one is not None and other is not None:
            yield one, other
        elif one or other:  # blank lines at the end are no difference
            raise LatentextError(
                f"{first if one is None else second} ends before pair {number:,}; "
                "give each pair one line in both, an empty one if it has no links"
            )


def _print_links(links: Sequence[Link] | set[Link], flush: bool) -> None:
    print(" ".join(f"{i}-{j}" for i, j in sorted(links)), flush=flush)


def _grid(links: set[Link]) -> str:
    rows, columns = (1 + max((link[side] for link in links), default=0) for side in (0, 1))
    if max(rows, columns) > LARGEST_DISPLAY:
        raise LatentextError(f"display shows positions under {LARGEST_DISPLAY:,}; check the file")
    ruler = " " + "".join(str(j % 10) for j in range(columns))
    cells = ("".join("*" if (i, j) in links else "." for j in range(columns)) for i in range(rows))
    return "\n".join([ruler, *(f"{i % 10}{row}{i % 10}" for i, row in enumerate(cells)), ruler])


def _print_f_measure(both: Iterator[tuple[set[Link], set[Link]]]) -> None:
    predicted = right = shared = 0
    for one, other in both:
        predicted, right, shared = predicted + len(one), right + len(other), shared + len(one & other)
    if not (predicted and right):
        raise LatentextError("fmeasure needs links in both files; check -i and -j")
    print(f"P: {shared / predicted:g}\nR: {shared / right:g}\nF: {2 * shared / (predicted + right):g}")
