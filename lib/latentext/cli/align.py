"""Commands for word alignment and lexical substitution."""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from latentext import load_aligner
from latentext.align.folder import ALIGNER_FILE, require_free
from latentext.align.settings import AUTO, NAMED_ALIGNERS, Direction, Symmetrization
from latentext.cli.common import Device, Json
from latentext.cli.fast_align import USUAL_FLAGS, run_fast_align, with_fast_align_flags
from latentext.cli.files import Encoding
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.readers.bitext import Bitext
from latentext.data.readers.lines import file_label
from latentext.data.readers.links import Alignment
from latentext.data.readers.parallel import Pair, ParallelText, read_pairs, split_words
from latentext.data.readers.segmenting import PAIRS_CHECKED, require_tokenised, segment
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError
from latentext.runtime.cores import usable_cores
from latentext.storage.files import require_room

FAST_ALIGN = "fast_align"
MODELS = [AUTO, *NAMED_ALIGNERS, FAST_ALIGN]
LEAST_BYTES_A_WORD = 30
"""What a saved aligner takes for a word's name, its row of the table and one translation."""

PAIRS_HELP = "Lines of `source ||| target`, the source side alone, TMX, XLIFF or a table."
Target = Annotated[str | None, Argument(help="The target side, if it is a file of its own.")]
Columns = Annotated[
    tuple[str, str] | None,
    Option(
        "--columns",
        "--languages",
        metavar="SOURCE TARGET",
        help="Two columns of a table, or two languages of a TMX file.",
    ),
]
Encoder = Annotated[str | None, Option(help="Another multilingual encoder: a Hugging Face id or a folder.")]


@with_fast_align_flags
def align(
    flags: dict[str, Any],
    file: Annotated[str | None, Argument(help=f"{PAIRS_HELP} - is standard input.")] = None,
    target: Target = None,
    model: Annotated[str, Option(help=f"A saved aligner's folder, or one of {', '.join(MODELS)}.")] = AUTO,
    encoder: Encoder = None,
    raw: Annotated[
        bool | None,
        Option("--raw/--tokenized", help="Split text as people write it; or only at spaces, unchecked."),
    ] = None,
    columns: Columns = None,
    tune: Annotated[
        int, Option(min=0, metavar="PAIRS", help="Fine-tune the encoder on confident links in so many pairs.")
    ] = 0,
    forward: Annotated[bool, Option("--forward", help="At most one link for each target word.")] = False,
    reverse: Annotated[
        bool, Option("--reverse", "-r", help="At most one link for each source word.")
    ] = False,
    symmetrize: Annotated[
        Literal[Symmetrization, "intersect"] | None, Option(help="Combine both directions.")
    ] = None,
    threshold: Annotated[
        float | None,
        Option(help="The confidence that a link needs. Higher is more precise; lower links more."),
    ] = None,
    confidences: Annotated[
        bool, Option("--confidences", help="Write each link's probability, as in 0-1:0.98.")
    ] = False,
    scores: Annotated[bool, Option("--scores", help="Add ||| and each pair's score, from 0 to 1.")] = False,
    words: Annotated[bool, Option("--words", help="Write links as words, as in cat<sep>chat.")] = False,
    as_json: Json = False,
    table: Annotated[Path | None, Option(help="Write the table of translations to this file.")] = None,
    save: Annotated[Path | None, Option(help="Keep the trained aligner in this folder.")] = None,
    overwrite: Overwrite = False,
    keep_case: Annotated[bool, Option("--keep-case", help="Train without lower-casing.")] = False,
    pair: Annotated[
        str | None, Option(help="Which language pair, for an EmbedAlign that knows several.")
    ] = None,
    encoding: Encoding = None,
    threads: Annotated[int | None, Option(min=1, help="All cores by default.")] = None,
    device: Device = "auto",
    input_file: Annotated[str | None, Option("-i", "--input", help="FILE, as fast_align takes it.")] = None,
) -> None:
    """Print a line of source-target links (0-0 1-2 ...) for each pair of sentences.

    Any of fast_align's flags beyond -i, -r, -d, -o and -v selects fast_align's own model and formats.
    """
    if bool(file) == bool(input_file):
        raise LatentextError("name the parallel text once: FILE, or - for standard input")
    file = file or input_file or "-"
    FileSettings.parse({"encoding": encoding}, "options")
    if model == FAST_ALIGN or flags.keys() - USUAL_FLAGS:
        ours = (encoder, tune, symmetrize, threshold, confidences, scores, words, as_json, table, save, pair)
        if model not in (AUTO, FAST_ALIGN, "diagonal") or any(ours) or raw or columns:
            raise LatentextError(
                "fast_align's flags and model go with no other model or kind of output; "
                "leave one out (--table and --scores stand for -p and -s)"
            )
        if model != FAST_ALIGN:
            print("these flags select fast_align's own model (--model fast_align)", file=sys.stderr)
        run_fast_align(file, target, encoding, reverse, flags, threads or usable_cores(), overwrite)
        return

    from latentext.api.aligner import Aligner, require_threshold

    # fast_align's callers run each direction by itself, and combine the two afterwards.
    direction = _direction(forward, reverse, symmetrize) or ("forward" if flags or input_file else None)
    require_threshold(threshold)
    _check_model(model, pair, table, trains=bool(save or keep_case or encoder or tune))
    aligner = None if model in MODELS else Aligner._open(Path(model), pair, threads, device)
    if table:
        check_output(table, overwrite, [file, target])
    if save:
        save = _checked_folder(save.expanduser(), overwrite)
    # Text whose case nothing will ask for is not held twice.
    cased = (
        words or as_json or keep_case or model not in NAMED_ALIGNERS or NAMED_ALIGNERS[model].encoder_leads
    )
    text, sentences = _read(Bitext(file, target, columns, encoding), raw, cased, keep=as_json)
    if save and (model == AUTO or NAMED_ALIGNERS[model].iterations):
        require_room(save, LEAST_BYTES_A_WORD * (text.source.types + text.target.types))
    plain = not (confidences or scores or words or as_json)

    def print_details(alignments: Iterable[Alignment]) -> None:
        for row, each in enumerate(alignments):
            print(
                _raw_line(each, *sentences[row])
                if sentences
                else _line(each, confidences, scores, words, as_json)
            )

    if not (len(text.source.tokens) or save or table):
        print_details([Alignment([], [], [], 0.0)] * len(text.source))
        return
    # A saved aligner serves every direction, and a score needs both.
    aligner = aligner or Aligner._train(
        model,
        text,
        "union" if save or scores or as_json else direction or "forward",
        not keep_case,
        threads,
        device,
        encoder,
        tune,
    )
    translations = aligner._translations("reverse" if reverse else "forward") if table else ()
    unsaved: Exception | None = None
    try:
        if save:
            aligner.save(save, overwrite=overwrite)
        if table:
            with output_path(table, overwrite) as path, path.open("w", encoding="utf-8") as lines:
                lines.writelines(f"{word}\t{other}\t{value:.4g}\n" for word, other, value in translations)
    except (LatentextError, OSError) as error:
        unsaved = error  # the links come first, so that the training is not lost
    if plain:
        for _, batch in aligner._links(text, direction, threshold):
            sys.stdout.writelines(
                " ".join([f"{i}-{j}" for i, j in links]) + "\n" for links in batch.by_pair()
            )
    else:
        print_details(aligner._details(text, direction, threshold))
    if unsaved:
        raise unsaved


def _direction(
    forward: bool, reverse: bool, symmetrize: Literal[Symmetrization, "intersect"] | None
) -> Direction | None:
    if forward + reverse + bool(symmetrize) > 1:
        extra = "--reverse" if reverse else "--forward"
        raise LatentextError(f"--forward, --reverse and --symmetrize exclude each other; leave {extra} out")
    if forward or reverse:
        return "forward" if forward else "reverse"
    return "intersection" if symmetrize == "intersect" else symmetrize


def _read(
    bitext: Bitext, raw: bool | None, cased: bool, keep: bool
) -> tuple[ParallelText, list[tuple[str, str]]]:
    """The words, and with `keep` the sentences of raw text. Tables and memories are raw by default."""
    from latentext.api.aligner import alignable_text

    sentences: list[tuple[str, str]] = []
    is_structured = bitext.is_memory or bool(bitext.columns)
    raw = True if raw is None and is_structured else raw

    def split() -> Iterator[Pair]:
        for _, source, target in bitext.rows():
            if not raw:
                yield split_words(source), split_words(target)
                continue
            if keep:
                sentences.append((source, target))
            yield segment(source).words, segment(target).words

    if raw or is_structured:
        return alignable_text(split(), "pair" if is_structured else "line"), sentences
    pairs = read_pairs(bitext.path, bitext.target_path, bitext.encoding, not cased, check_spacing=raw is None)
    first = list(islice(pairs, PAIRS_CHECKED if raw is None else 0))
    fix = "add --raw to split it into words, or --tokenized to split only at spaces"
    require_tokenised(first, f"{file_label(bitext.path)}, line", fix)
    return alignable_text(chain(first, pairs), "line"), sentences


def _check_model(model: str, pair: str | None, table: Path | None, trains: bool) -> None:
    from latentext.api.aligner import require_folder

    if model in MODELS:
        if pair:
            raise LatentextError("--pair is for a saved EmbedAlign model; leave it out")
        if table and model != AUTO and not NAMED_ALIGNERS[model].iterations:
            raise LatentextError(f"{model} has no table of translations; leave --table out")
        return
    require_folder(model, [FAST_ALIGN])
    if trains:
        raise LatentextError(
            "--save, --keep-case, --encoder and --tune are for an aligner trained here; leave them out"
        )


def _checked_folder(folder: Path, overwrite: bool) -> Path:
    require_free(folder, overwrite)
    if not (folder / ALIGNER_FILE).exists() and any(folder.glob("[!.]*")):
        raise LatentextError(f"--save: {folder} exists and holds no aligner; name a new folder")
    require_room(folder)
    return folder


def _raw_line(alignment: Alignment, source: str, target: str) -> str:
    from latentext.api.aligner import with_spans

    found = with_spans(alignment, segment(source), segment(target))
    return json.dumps({"source": source, "target": target} | found._asdict(), ensure_ascii=False)


def _line(alignment: Alignment, confidences: bool, scores: bool, words: bool, as_json: bool) -> str:
    if as_json:
        return json.dumps(
            {key: value for key, value in alignment._asdict().items() if value is not None},
            ensure_ascii=False,
        )
    links = list(map("<sep>".join, alignment.words)) if words else [f"{i}-{j}" for i, j in alignment.links]
    if confidences:
        links = [f"{link}:{value:.3f}" for link, value in zip(links, alignment.confidences, strict=True)]
    return " ".join(links) + (f" ||| {alignment.score:.4f}" if scores else "")


def substitute(
    model: Annotated[str, Argument(help="An EmbedAlign model's folder.")],
    sentence: Annotated[str, Argument(help="In quotes, with spaces around punctuation.")],
    word: Annotated[str, Argument(help="The word to replace.")],
    candidates: Annotated[list[str] | None, Argument(help="By default, the model's commonest words.")] = None,
    occurrence: Annotated[
        int | None, Option(min=1, help="Which one, if WORD is there more than once.")
    ] = None,
    by: Annotated[Literal["kl", "cosine"], Option(help="Lowest KL first, or highest cosine.")] = "kl",
    count: Annotated[
        int | None, Option("--count", "-n", min=1, help="All candidates named, or else 10.")
    ] = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Rank substitutes for WORD in SENTENCE, best first."""
    places = [place for place, each in enumerate(split_words(sentence.lower())) if each == word.lower()]
    if not places:
        raise LatentextError(f"'{word}' is not a word of the sentence; put spaces around punctuation")
    if (occurrence or 0) > len(places) or (len(places) > 1 and not occurrence):
        raise LatentextError(
            f"the sentence has {len(places)} of '{word}'; give --occurrence, 1 to {len(places)}"
        )
    ranked = load_aligner(model, device=device).substitutes(
        sentence, places[(occurrence or 1) - 1], candidates or None, by
    )
    for each, value in ranked[: count or (None if candidates else 10)]:
        print(
            json.dumps({"word": each, by: value}, ensure_ascii=False) if as_json else f"{each}\t{value:.3f}"
        )
