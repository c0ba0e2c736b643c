"""Commands that put word links to use: project, filter and glossary."""

import csv
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from typer import Argument, Option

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
        Option("--format", help="Of SOURCE; by default told from it."),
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
    has_word_lines = labelled.looks_like_conll(targets) or all(len(split_words(line)) == 1 for line in lines)
    if not has_word_lines or len(lines) == len(sentences) != len(blocks):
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
    key = labelled.span_key(records, names[0])
    labels = [
        labelled.checked_labels(each.get(key) or [], len(each["text"]), where) for where, each in records
    ]
    texts = [line for _, line in targets]
    if labelled.looks_like_json(targets):
        texts = [each["text"] for _, each in labelled.json_records(targets, names[1])]
    pairs = _paired([each["text"] for _, each in records], texts, names)
    for (_, record), (_, text), found in zip(
        records, pairs, latentext.project_labels(pairs, labels, **aligner), strict=True
    ):
        as_objects = any(isinstance(each, dict) for each in record.get(key) or [])
        record.pop("tokens", None)  # they are the source's
        record |= {"text": text, key: [each._asdict() if as_objects else each for each in found]}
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
    for path, text in zip(outputs, texts, strict=False):
        with output_path(path, overwrite) as temporary:
            temporary.write_bytes(text.encode())
    sys.stdout.write("" if outputs else texts[0])
    faults = [
        (number, each.reason, *(each.scores or ("", "")), *sides)
        for (number, *sides), each in zip(rows, verdicts, strict=True)
        if not each.keep
    ]
    if dropped:
        with (
            output_path(dropped, overwrite) as temporary,
            temporary.open("w", encoding="utf-8", newline="") as table,
        ):
            _write_csv(
                table, (bitext.unit, "reason", "source_score", "target_score", "source", "target"), faults
            )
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
    max_words: Annotated[int, Option(min=1, help="In a term of the source.")] = 4,
    min_count: Annotated[int, Option(min=1, help="How often a term must have a translation.")] = 2,
    columns: Columns = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Print the source's terms and their translations as CSV, each with its counts and an example."""
    from latentext.align.uses.terms import Term

    pairs = latentext.read_pairs(file, target, columns=columns, encoding=encoding)
    terms = latentext.glossary(pairs, max_words=max_words, min_count=min_count, **aligner)
    if as_json:
        sys.stdout.writelines(json.dumps(each._asdict(), ensure_ascii=False) + "\n" for each in terms)
    else:
        _write_csv(sys.stdout, Term._fields, terms)


def _write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """An apostrophe keeps a spreadsheet from running a sentence as a formula."""
    csv.writer(file, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]", cell) else cell for cell in row]
        for row in (header, *rows)
    )
