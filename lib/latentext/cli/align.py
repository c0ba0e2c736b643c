"""Commands for word alignment and lexical substitution."""

import json
import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from latentext import load_aligner
from latentext.align.settings import BEST_ALIGNER, NAMED_ALIGNERS, Direction
from latentext.cli.common import Device, Json
from latentext.cli.files import Encoding
from latentext.data.readers.links import LinkFormat, read_links, require_equal_counts
from latentext.data.readers.parallel import read_pairs, split_words
from latentext.errors import LatentextError
from latentext.storage.files import require_room
from latentext.storage.schema import suggestion

LEAST_BYTES_A_WORD = 30
"""What a saved aligner takes for a word's name, its row of the table and one translation."""

Base = Annotated[int | None, Option(min=0, max=1, help="First position: 0 for Pharaoh, else 1, by default.")]
Turned = Annotated[bool, Option(help="Its links are written target-source.")]


def align(
    file: Annotated[
        str | None, Argument(help="Lines of `source ||| target`, or the source side; - is standard input.")
    ] = None,
    target: Annotated[str | None, Argument(help="The target side, if it is a file of its own.")] = None,
    model: Annotated[
        str,
        Option(help=f"A saved aligner's folder, or one to train on the input: {', '.join(NAMED_ALIGNERS)}."),
    ] = BEST_ALIGNER,
    reverse: Annotated[
        bool, Option("--reverse", "-r", help="At most one link for each source word.")
    ] = False,
    symmetrize: Annotated[
        Literal["intersection", "intersect", "union", "grow-diag-final-and"] | None,
        Option(help="Combine both directions."),
    ] = None,
    save: Annotated[Path | None, Option(help="Keep the trained aligner in this folder.")] = None,
    keep_case: Annotated[bool, Option("--keep-case", help="Train without lower-casing.")] = False,
    pair: Annotated[
        str | None, Option(help="Which language pair, for an EmbedAlign that knows several.")
    ] = None,
    encoding: Encoding = None,
    threads: Annotated[int | None, Option(min=1, help="All cores by default.")] = None,
    device: Device = "auto",
    input_file: Annotated[str | None, Option("-i", help="FILE, as fast_align takes it.")] = None,
    _fast_align: Annotated[bool, Option("-d", "-o", "-v", help="fast_align's usual flags; ignored.")] = False,
) -> None:
    """Print a line of source-target links (0-0 1-2 ...) for each line of tokenised parallel text."""
    from latentext.align.folder import holds_own_aligner
    from latentext.api.aligner import Aligner, alignable_text
    from latentext.data.settings import FileSettings

    if bool(file) == bool(input_file):
        raise LatentextError("name the parallel text once: FILE, or - for standard input")
    if pair and model in NAMED_ALIGNERS:
        raise LatentextError("--pair is for a saved EmbedAlign model; leave it out")
    if reverse and symmetrize:
        raise LatentextError("--symmetrize uses both directions; leave --reverse out")
    direction: Direction = (
        "reverse" if reverse else "intersection" if symmetrize == "intersect" else symmetrize or "forward"
    )
    FileSettings.parse({"encoding": encoding}, "options")
    aligner = None
    if model not in NAMED_ALIGNERS:
        if "/" not in model and not Path(model).exists():
            raise LatentextError(
                f"--model: '{model}' is no folder; {suggestion(model, list(NAMED_ALIGNERS))}"
            )
        if save or keep_case:
            raise LatentextError("--save and --keep-case are for an aligner trained here; leave them out")
        aligner = Aligner._open(Path(model), pair, threads, device)
    if save:
        save = save.expanduser()
        if not holds_own_aligner(save) and any(save.glob("[!.]*")):
            raise LatentextError(f"--save: {save} exists and holds no aligner; name a new folder")
        require_room(save)
    lower_case = aligner._lower_case if aligner else not keep_case
    text = alignable_text(read_pairs(file or input_file or "-", target, encoding, lower_case), "line")
    if not len(text.source.tokens) and not save:
        sys.stdout.write("\n" * len(text.source))
        return
    if save:
        require_room(save, LEAST_BYTES_A_WORD * (text.source.types + text.target.types))
    # A saved aligner serves every direction.
    aligner = aligner or Aligner._train(
        model, text, "union" if save else direction, lower_case, threads, device
    )
    unsaved: Exception | None = None
    try:
        if save:
            aligner.save(save)
    except (LatentextError, OSError) as error:
        unsaved = error  # the links come first, so that the training is not lost
    sys.stdout.writelines(f"{line}\n" for line in aligner._links(text, direction).lines())
    if unsaved:
        raise unsaved


score = typer.Typer(help="Score a file of predictions.", no_args_is_help=True, rich_markup_mode=None)


@score.command()
def aer(
    gold: Annotated[str, Argument(help="Gold links: NAACL, Pharaoh or TALP.")],
    predicted: Annotated[str, Argument(help="A line of links for each pair; - is standard input.")],
    gold_format: Annotated[LinkFormat | None, Option(help="By default, told from the file.")] = None,
    gold_base: Base = None,
    predicted_base: Base = None,
    reverse_gold: Turned = False,
    reverse_predicted: Turned = False,
    text: Annotated[
        str | None, Option(help="The parallel text or its source side, to check the links.")
    ] = None,
    target: Annotated[str | None, Option(help="The target side, if it is a file of its own.")] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Print the alignment error rate, precision and recall, in percent."""
    from latentext.data.settings import FileSettings
    from latentext.metrics.aer import COUNTS, alignment_scores, link_counts

    if target and not text:
        raise LatentextError("--target needs the source side in --text")
    FileSettings.parse({"encoding": encoding}, "options")
    lengths = [(len(one), len(other)) for one, other in read_pairs(text, target, encoding)] if text else None
    guessed = read_links(
        predicted, None, predicted_base, reverse_predicted, (lengths and len(lengths)) or None
    )
    right = read_links(gold, gold_format, gold_base, reverse_gold, len(guessed.sentences))
    if not any(right.sentences):
        raise LatentextError(f"{gold} holds no links; name the gold file first")
    if not all(link.sure for links in guessed.sentences for link in links) and all(
        link.sure for links in right.sentences for link in links
    ):
        raise LatentextError(f"{predicted} has possible links and {gold} has none; name the gold file first")
    # A last blank line may be an editor's, or a pair without links.
    while len(guessed.sentences) > len(right.sentences) and not guessed.sentences[-1]:
        guessed.sentences.pop()
    require_equal_counts([(gold, len(right.sentences)), (predicted, len(guessed.sentences))])
    if text and lengths is not None:
        while len(lengths) > len(right.sentences) and not any(lengths[-1]):
            lengths.pop()
        require_equal_counts([(gold, len(right.sentences)), (text, len(lengths))])
        if outside := guessed.out_of_range(lengths):
            raise LatentextError(
                f"{outside[0]} ({len(outside):,} such); check --predicted-base and --reverse-predicted"
            )
        if len(outside := right.out_of_range(lengths)) > max(1, len(lengths) // 20):
            raise LatentextError(
                f"{outside[0]} ({len(outside):,} such); check --gold-base and --reverse-gold"
            )
        for message in outside:
            warnings.warn(f"{message}; it stays in the gold", stacklevel=1)

    links = [each.possible for each in guessed.annotations()]
    counts = link_counts(links, right.annotations())
    scores = alignment_scores(counts)
    turned = alignment_scores(link_counts([[(j, i) for i, j in each] for each in links], right.annotations()))
    if len(links) >= 10 and (turned["aer"] or 0) + 10 < (scores["aer"] or 0):
        warnings.warn(
            f"with one file's direction reversed, AER is {turned['aer']:.2f}; see --reverse-gold",
            stacklevel=1,
        )
    if as_json:
        print(
            json.dumps(
                scores | dict(zip(COUNTS, counts.sum(axis=0).tolist(), strict=True)) | {"pairs": len(links)}
            )
        )
    else:
        print(
            *(
                f"{name}\t{'undefined' if value is None else f'{value:.2f}'}"
                for name, value in scores.items()
            ),
            sep="\n",
        )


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
