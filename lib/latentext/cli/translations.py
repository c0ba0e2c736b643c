"""Commands that put word links to use: project, filter and glossary."""

import csv
import io
import json
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option
from xopen import xopen

import latentext
from latentext.align.settings import AUTO, NAMED_ALIGNERS
from latentext.cli.align import PAIRS_HELP, Columns, Encoder, Target
from latentext.cli.common import Device, Json, with_flags
from latentext.cli.files import Encoding
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.readers import labelled
from latentext.data.readers.bitext import Bitext
from latentext.data.readers.labelled import Lines
from latentext.data.readers.lines import ENCODING_OPTION, file_label, read_lines
from latentext.data.readers.markup import PLACEHOLDER, TAG
from latentext.data.readers.parallel import split_words
from latentext.data.readers.segmenting import segment
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError

File = Annotated[str, Argument(help=PAIRS_HELP)]
with_aligner = with_flags(
    "aligner",
    {
        "model": Annotated[
            str, Option(help=f"A saved aligner's folder, or one of {', '.join([AUTO, *NAMED_ALIGNERS])}.")
        ],
        "encoder": Encoder,
        "device": Device,
    },
    model=AUTO,
    device="auto",
)


@with_aligner
def project(
    aligner: dict[str, Any],
    source: Annotated[
        str,
        Argument(help="Segments with tags or placeholders, a line each; or CoNLL or JSON Lines with labels."),
    ],
    translation: Annotated[str, Argument(help="The same segments translated, without tags or labels.")],
    kind: Annotated[
        Literal["markup", "conll", "json"] | None,
        Option("--format", help="The format of SOURCE; detected by default."),
    ] = None,
    tokenized: Annotated[
        bool, Option("--tokenized", help="For CoNLL: split lines of TRANSLATION only at spaces.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Print TRANSLATION with the inline tags, placeholders or labelled spans of SOURCE."""
    FileSettings.parse({"encoding": encoding}, "options")
    if source == translation == "-":
        raise LatentextError("standard input can be only one of the two files; name the other")
    if Bitext(source).is_memory or Bitext(translation).is_memory:
        raise LatentextError("project reads no TMX or XLIFF file; give its segments, one on each line")
    sources, targets = (
        list(read_lines(path, encoding, True, ENCODING_OPTION)) for path in (source, translation)
    )
    kind = kind or (
        "json"
        if labelled.looks_like_json(sources)
        else "conll"
        if labelled.looks_like_conll(sources)
        else "markup"
    )
    names = source, translation
    if kind == "markup":
        pairs = _paired([line for _, line in sources], [line for _, line in targets], names)
        if not any(TAG.search(line) or PLACEHOLDER.search(line) for _, line in sources):
            warnings.warn(
                f"{file_label(source)} has no tag or placeholder to carry; if it has labels, add --format",
                stacklevel=1,
            )
        sys.stdout.writelines(f"{line}\n" for line in latentext.project(pairs, **aligner))
    elif kind == "conll":
        _project_conll(sources, targets, names, tokenized, aligner)
    else:
        _project_json(sources, targets, names, aligner)


def _project_conll(
    sources: Lines, targets: Lines, names: tuple[str, str], tokenized: bool, aligner: dict[str, Any]
) -> None:
    sentences = list(labelled.read_conll(sources, names[0]))
    blocks = [[columns[0] for _, columns in rows] for rows in labelled.conll_rows(targets)]
    lines = [line for _, line in targets if line.strip()]
    # A Chinese sentence looks like one word, so the number of lines counts too.
    has_line_each = len(sentences) in (len(lines), len(targets))
    has_word_lines = not has_line_each and all(len(split_words(line)) == 1 for line in lines)
    if not (has_word_lines or labelled.looks_like_conll(targets)):
        blocks = [
            split_words(line) if tokenized else segment(line, markup=False).words for _, line in targets
        ]
    pairs = _paired([each.sentence for each in sentences], blocks, names)
    found = latentext.project_labels(pairs, [each.labels for each in sentences], **aligner)
    sys.stdout.writelines(
        labelled.conll_text(words, labels) for (_, words), labels in zip(pairs, found, strict=True)
    )


def _project_json(sources: Lines, targets: Lines, names: tuple[str, str], aligner: dict[str, Any]) -> None:
    """Each record keeps its other fields, and its spans their key and shape."""
    records = list(labelled.json_records(sources, names[0]))
    keys = labelled.span_keys([record for _, record in records], names[0])
    # In place of its label, a span carries itself and its key.
    labels = [
        [
            (*labelled.checked_labels([span], len(record["text"]), where)[0][:2], (key, span))
            for key in keys
            if isinstance(record.get(key), list)
            for span in record[key]
        ]
        for where, record in records
    ]
    texts = [line for _, line in targets]
    if labelled.looks_like_json(targets):
        texts = [each["text"] for _, each in labelled.json_records(targets, names[1])]
    pairs = _paired([each["text"] for _, each in records], texts, names)
    for (_, record), (_, text), found in zip(
        records, pairs, latentext.project_labels(pairs, labels, **aligner), strict=True
    ):
        record.pop("tokens", None)  # they are the source's
        record |= {"text": text} | {key: [] for key in keys if isinstance(record.get(key), list)}
        for start, end, (key, span) in found:
            record[key].append(labelled.moved_span(span, start, end, text))
        print(json.dumps(record, ensure_ascii=False))


def _paired(sources: list[Any], targets: list[Any], names: tuple[str, str]) -> list[tuple[Any, Any]]:
    for longer, shorter in ((sources, targets), (targets, sources)):
        while len(longer) > len(shorter) and not "".join(longer[-1]).strip():  # an editor's blank lines
            longer.pop()
    if len(sources) != len(targets):
        raise LatentextError(
            f"{file_label(names[0])} has {len(sources):,} segments and {file_label(names[1])} has "
            f"{len(targets):,}; give each segment one translation, in the same order"
        )
    return list(zip(sources, targets, strict=True))


@with_aligner
def filter_(
    aligner: dict[str, Any],
    file: File,
    target: Target = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output", "-o", help="For the kept pairs, once for each input file. One file's may be printed."
        ),
    ] = None,
    dropped: Annotated[
        Path | None, Option(help="List the dropped pairs in this CSV file, and not on standard error.")
    ] = None,
    cutoff: Annotated[
        float | None, Option(help="The score that both sides need; by default chosen for this text.")
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the good pairs in the input's format, and say why the others were dropped."""
    inputs, outputs = [each for each in (file, target) if each], output or []
    if len(outputs) != len(inputs) and (outputs or target):
        raise LatentextError("give -o once for each input file, as in -o kept.en -o kept.de")
    if any(path == "-" or Path(path).is_fifo() or path.lower().endswith(".parquet") for path in inputs):
        raise LatentextError(
            "filter copies the kept lines out of its input; save that as a file of text first"
        )
    written = [*outputs, *filter(None, [dropped])]
    for number, path in enumerate(written):
        check_output(path, overwrite, [*inputs, *written[:number]])
    bitext = Bitext(file, target, columns, encoding)
    rows = list(bitext.rows())
    verdicts = latentext.filter_pairs([(one, other) for _, one, other in rows], cutoff=cutoff, **aligner)
    texts = bitext.without({number: each.keep for (number, *_), each in zip(rows, verdicts, strict=True)})
    for kept, text in zip_longest(outputs, texts):
        _write(kept, text, overwrite)
    faults = [
        (number, each.reason, *(each.scores or ("", "")), *sides)
        for (number, *sides), each in zip(rows, verdicts, strict=True)
        if not each.keep
    ]
    if dropped:
        header = bitext.unit, "reason", "source_score", "target_score", "source", "target"
        _write(dropped, _csv_text(header, faults), overwrite)
    else:
        sys.stderr.writelines(f"{bitext.unit} {number}: {reason}\n" for number, reason, *_ in faults)
    reasons = ", ".join(
        f"{count:,} {name}" for name, count in Counter(each[1] for each in faults).most_common()
    )
    print(
        f"kept {len(rows) - len(faults):,} of {len(rows):,} pairs; dropped: {reasons or 'none'}",
        file=sys.stderr,
    )


@with_aligner
def glossary(
    aligner: dict[str, Any],
    file: File,
    target: Target = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write it to this file, which Excel opens if it is a .csv."),
    ] = None,
    max_words: Annotated[int, Option(min=1, help="In a term of the source.")] = 4,
    min_count: Annotated[int, Option(min=1, help="How often a term must have a translation.")] = 2,
    columns: Columns = None,
    encoding: Encoding = None,
    as_json: Json = False,
    overwrite: Overwrite = False,
) -> None:
    """Print the source's terms and their translations as CSV, each with its counts and an example."""
    from latentext.align.uses.terms import Term

    if output:
        check_output(output, overwrite, [file, target])
    pairs = latentext.read_pairs(file, target, columns=columns, encoding=encoding)
    terms = latentext.glossary(pairs, max_words=max_words, min_count=min_count, **aligner)
    records = (json.dumps(each._asdict(), ensure_ascii=False) + "\n" for each in terms)
    _write(output, "".join(records) if as_json else _csv_text(Term._fields, terms), overwrite)


def _csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """An apostrophe keeps a spreadsheet from running a sentence as a formula."""
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]", cell) else cell for cell in row]
        for row in (header, *rows)
    )
    return text.getvalue()


def _write(path: Path | None, text: str, overwrite: bool) -> None:
    """Compressed as the name says, or printed. Excel takes a CSV for UTF-8 only with a byte-order mark."""
    if path is None:
        sys.stdout.write(text)
        return
    with output_path(path, overwrite) as temporary, xopen(temporary, "wb", threads=0) as file:
        file.write(text.encode("utf-8-sig" if path.suffix.lower() == ".csv" else "utf-8"))
