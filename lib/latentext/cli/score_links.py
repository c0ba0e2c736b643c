"""`latentext score aer`, which compares links with gold links."""

import json
from typing import Annotated

import typer
from typer import Argument, Option

from latentext.cli.common import Json
from latentext.cli.files import Encoding
from latentext.data.readers.links import LinkFormat, read_links, require_equal_counts
from latentext.data.readers.parallel import read_pairs
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError

Base = Annotated[
    int | None, Option(min=0, max=1, help="First position: 0 for Pharaoh and RWTH, else 1, by default.")
]
Turned = Annotated[bool | None, Option(help="Whether its links are written target-source.")]


score = typer.Typer(help="Score a file of predictions.", no_args_is_help=True, rich_markup_mode=None)


@score.command()
def aer(
    gold: Annotated[str, Argument(help="Gold links: NAACL, Pharaoh, RWTH or TALP.")],
    predicted: Annotated[str, Argument(help="A line of links for each pair; - is standard input.")],
    gold_format: Annotated[LinkFormat | None, Option(help="Detected from the file by default.")] = None,
    gold_base: Base = None,
    predicted_base: Base = None,
    reverse_gold: Turned = None,
    reverse_predicted: Turned = None,
    text: Annotated[
        str | None, Option(help="The parallel text or its source side, to check the links.")
    ] = None,
    target: Annotated[str | None, Option(help="The target side, if it is a file of its own.")] = None,
    encoding: Annotated[
        str | None, Option(help="The text's encoding, such as cp1252; UTF-8 by default.")
    ] = None,
    gold_encoding: Encoding = None,
    predicted_encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Print the alignment error rate, precision and recall, in percent."""
    from latentext.metrics.aer import COUNTS, alignment_scores, link_counts

    if target and not text:
        raise LatentextError("--target needs the source side in --text")
    for each in (encoding, gold_encoding, predicted_encoding):
        FileSettings.parse({"encoding": each}, "options")
    lengths = [(len(one), len(other)) for one, other in read_pairs(text, target, encoding)] if text else None
    guessed = read_links(
        predicted,
        None,
        predicted_base,
        bool(reverse_predicted),
        (lengths and len(lengths)) or None,
        predicted_encoding,
        "--predicted-encoding",
    )
    right = read_links(
        gold,
        gold_format,
        gold_base,
        bool(reverse_gold),
        len(guessed.sentences),
        gold_encoding,
        "--gold-encoding",
    )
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
        if outside := right.out_of_range(lengths):
            raise LatentextError(
                f"{outside[0]} ({len(outside):,} such); check --gold-base and --reverse-gold, "
                "or leave --text out to score the gold as it is"
            )

    links = [each.possible for each in guessed.annotations()]
    counts = link_counts(links, right.annotations())
    scores = alignment_scores(counts)
    turned = alignment_scores(link_counts([[(j, i) for i, j in each] for each in links], right.annotations()))
    is_stated = reverse_gold is not None or reverse_predicted is not None
    if not is_stated and len(links) >= 10 and (turned["aer"] or 0) + 10 < (scores["aer"] or 0):
        raise LatentextError(
            f"{gold} and {predicted} seem to have opposite directions: AER is {scores['aer']:.2f}, and "
            f"{turned['aer']:.2f} with one reversed; "
            "give --reverse-gold, --reverse-predicted or --no-reverse-gold"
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
