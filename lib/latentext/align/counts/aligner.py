"""The count-based aligners: training by EM, and decoding."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from latentext.align.counts.agreement import agree, average
from latentext.align.counts.hmm import MAX_JUMP
from latentext.align.counts.joint_start import joint_ibm1
from latentext.align.counts.priors import Diagonal, Jumps, Offsets, Prior, Uniform
from latentext.align.counts.table import Chunk, Entries, TranslationTable, chunks
from latentext.align.kernels import in_parts
from latentext.align.links import UNLINKED, Choices, likeliest
from latentext.align.settings import CountSettings, Direction
from latentext.data.readers.parallel import FIRST_WORD, ParallelText
from latentext.runtime.progress import progress
from latentext.storage.backbones import Backbone
from latentext.training.checkpoints import Checkpoint, State

if TYPE_CHECKING:
    from latentext.align.counts.similarity import Similarities

PRIORS: dict[str, type[Prior]] = {"ibm1": Uniform, "ibm2": Offsets, "diagonal": Diagonal, "hmm": Jumps}
_TABLE = ("starts", "sources", "probabilities")
MANY_CELLS = 2**22
"""Up to here, full tables cost less than compiling the loops that avoid them."""
ENCODED_CELLS = 2**16
STAYING = 4
"""With centred similarities, how much likelier the next word is to have the same partner, as an article and
its noun have in a language without articles. From the validation files of XL-WA."""
Evidence = Callable[[int], np.ndarray]
"""For a pair's number, [target words, source words] factors on its translation probabilities."""


@dataclass
class OneWay:
    table: TranslationTable
    prior: Prior


@dataclass
class CountAligner:
    settings: CountSettings
    vocabularies: tuple[Sequence[str], Sequence[str]]
    ways: dict[str, OneWay]
    """Forward, reverse or both."""
    threads: int = 1
    history: list[dict[str, float | str]] = field(default_factory=list)
    backbone: Backbone | None = None
    """The model of `settings.similarity`, which runs on `device`."""
    device: str = "auto"
    training_words: int = 0
    """On both sides together."""
    tuned: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The weights of `backbone` that were fine-tuned."""

    @cached_property
    def similarities(self) -> "Similarities | None":
        if not (self.backbone and self.settings.similarity):
            return None
        from latentext.align.counts.similarity import Similarities  # torch, which the others start without

        return Similarities(self.settings.similarity, self.backbone, self.device, self.tuned)

    def use_tuned(self, weights: Mapping[str, np.ndarray]) -> None:
        self.tuned = weights
        vars(self).pop("similarities", None)

    def choose(
        self,
        text: ParallelText,
        direction: Direction,
        threshold: float | None = None,
        as_written: ParallelText | None = None,
        scored: bool = False,
        doubt: float = 1.0,
    ) -> Choices:
        """`threshold` is the posterior that a link needs. `as_written` has the case that `text` may lack.

        Posteriors are kept only if `scored`. An encoder's evidence for every link is divided by `doubt`.
        """
        encoder_leads, similarity = self.settings.encoder_leads, self.settings.similarity
        for_encoder = as_written if as_written and encoder_leads else text
        evidence = self.similarities.evidence(for_encoder) if self.similarities else None
        text = ParallelText(
            *(side.renumbered(words) for side, words in zip(text, self.vocabularies, strict=True))
        )
        needed = threshold or (self.settings.threshold if self.settings.agreement else 0.0)
        words = {"forward": len(text.target.tokens), "reverse": len(text.source.tokens)}
        chosen = {way: np.full(words[way], UNLINKED, np.int16) for way in self.settings.ways(direction)}
        best = {way: np.zeros(words[way] * scored, np.float32) for way in chosen}
        # An encoder takes minutes over a chunk of the usual size.
        size = ENCODED_CELLS if evidence else self._chunk_cells()
        total = sum(1 for _ in chunks(text, size)) if evidence else None
        for chunk in progress(chunks(text, size), "aligning", unit=" chunks", total=total):
            views, cells = self._cells(chunk, list(chosen))
            if encoder_leads:
                for each in cells.values():
                    each **= np.float32(table_weight(self.training_words))
            if evidence:
                _weigh(views, cells, evidence, doubt)
            for way in chosen:
                prior = self.ways[way].prior
                if encoder_leads:  # what the prior learnt made up for a weak table, and is too strict now
                    prior = type(prior)(prior.null_probability)
                    if isinstance(prior, Jumps) and similarity and similarity.centred:
                        prior.parameters[MAX_JUMP] *= STAYING
                prior.posteriors(views[way], cells[way], self.threads)
            if self.settings.agreement:
                average(chunk, views["reverse"], cells["forward"], cells["reverse"], self.threads)
            for way in chosen:
                work = partial(likeliest, cells[way], *views[way].layout, needed, chosen[way], best[way])
                in_parts(work, self.threads)
        best = best if scored else {}
        return Choices(chosen.get("forward"), chosen.get("reverse"), best.get("forward"), best.get("reverse"))

    def translations(self, way: str, least: float) -> Iterator[tuple[str, str, float]]:
        """Each word's translations, likeliest first. NULL is left out."""
        table = self.ways[way].table
        given, produced = self.vocabularies if way == "forward" else self.vocabularies[::-1]
        entries = np.flatnonzero((table.probabilities >= least) & (table.sources >= FIRST_WORD))
        entries = entries[np.lexsort([-table.probabilities[entries], table.sources[entries]])]
        columns = table.sources[entries], table.targets(entries), table.probabilities[entries]
        for source, target, probability in zip(*columns, strict=True):
            yield given[source - FIRST_WORD], produced[target - FIRST_WORD], float(probability)

    def iterate(self, text: ParallelText, learn_prior: bool) -> None:
        """One step of EM."""
        counts = {way: np.zeros(len(each.table.sources), np.float32) for way, each in self.ways.items()}
        statistics: dict[str, list[np.ndarray]] = {way: [] for way in self.ways}
        newcomers: dict[str, list[Entries]] = {way: [] for way in self.ways}
        for chunk in chunks(text, self._chunk_cells()):
            views, cells = self._cells(chunk, list(self.ways))
            for way, each in self.ways.items():
                statistics[way].append(each.prior.posteriors(views[way], cells[way], self.threads))
            if self.settings.agreement:
                agree(chunk, views["reverse"], cells["forward"], cells["reverse"], self.threads)
            for way, each in self.ways.items():
                newcomers[way] += each.table.count(views[way], cells.pop(way), counts[way], self.threads)
        for way, each in self.ways.items():
            given, produced = text if way == "forward" else text.swapped()
            total = np.sum(statistics[way], axis=0)
            if each.table.incomplete:
                counts[way] = each.table.admit(counts[way], newcomers.pop(way), given.types)
            each.table.estimate(counts.pop(way), self.settings.smoothing, self.settings.dirichlet)
            if learn_prior:
                each.prior.estimate(total)
            words = len(produced.tokens)
            self.history.append(
                {"direction": way, "prior": type(each.prior).__name__, "loss": -total[0] / words}
            )

    def _chunk_cells(self) -> int:
        return max(each.table.chunk_cells() for each in self.ways.values())

    def _cells(self, chunk: Chunk, ways: list[str]) -> tuple[dict[str, Chunk], dict[str, np.ndarray]]:
        views = {way: chunk if way == "forward" else chunk.swapped() for way in ways}
        return views, {way: self.ways[way].table.cells(view, self.threads) for way, view in views.items()}


def arrays_of(ways: Mapping[str, OneWay]) -> dict[str, np.ndarray]:
    arrays: dict[str, np.ndarray] = {}
    for way, each in ways.items():
        parts = each.table.starts, each.table.sources, each.table.probabilities, each.prior.parameters
        arrays |= {f"{way}.{name}": part for name, part in zip((*_TABLE, "prior"), parts, strict=True)}
    return arrays


def table_in(arrays: Mapping[str, np.ndarray], way: str, incomplete: bool = True) -> TranslationTable:
    starts, sources, probabilities = (arrays[f"{way}.{name}"] for name in _TABLE)
    return TranslationTable(starts, sources, probabilities, incomplete)


def table_weight(training_words: int) -> float:
    """The power on translation probabilities beside an encoder's evidence, from Hansards' validation pairs.

    It is about 0.1 for 400 pairs and 0.3 for 400,000.
    """
    return 0.065 * math.log10(1 + training_words / 400)


def _weigh(views: dict[str, Chunk], cells: dict[str, np.ndarray], evidence: Evidence, doubt: float) -> None:
    chunk = next(iter(views.values()))
    for row, pair in enumerate(range(chunk.first, chunk.last)):
        if chunk.blocks[row] == chunk.blocks[row + 1]:
            continue
        factors = evidence(pair) / doubt
        for way, view in views.items():
            turned = factors if way == "forward" else factors.T
            cells[way][view.blocks[row] : view.blocks[row + 1]].reshape(len(turned), -1)[:, 1:] *= turned


def fit_counts(
    settings: CountSettings,
    text: ParallelText,
    direction: Direction,
    threads: int = 1,
    label: str = "training",
) -> CountAligner:
    """Train what `direction` needs. A pair in `text` has words on both sides or on neither."""
    # IBM1 comes first, and has no parameters for its prior.
    priors = {way: PRIORS[settings.kind](settings.null_probability) for way in settings.ways(direction)}
    if not settings.iterations:
        untrained = {way: OneWay(TranslationTable.empty(), prior) for way, prior in priors.items()}
        return CountAligner(settings, ([], []), untrained, threads)
    warm_up, cells = settings.ibm1_iterations, text.source.lengths @ text.target.lengths
    plain_agreement = settings.agreement and not (settings.smoothing or settings.dirichlet)
    lean = bool(plain_agreement and warm_up and cells > MANY_CELLS)
    aligner = CountAligner(settings, (text.source.vocabulary, text.target.vocabulary), {}, threads)
    aligner.training_words, ways = len(text.source.tokens) + len(text.target.tokens), aligner.ways

    def state() -> State:
        return State(
            arrays_of({way: OneWay(ways[way].table, priors[way]) for way in ways}),
            {"history": aligner.history},
        )

    with Checkpoint(label) as checkpoint:
        if stored := checkpoint.load():
            aligner.history = stored.record["history"]
            tables = {way: table_in(stored.arrays, way, lean) for way in priors}
            for way, prior in priors.items():
                prior.parameters = stored.arrays[f"{way}.prior"]
        elif lean:
            tables, losses = joint_ibm1(text, progress(range(warm_up), label, unit=" iterations"), threads)
            aligner.history = [
                {"direction": way, "prior": "Uniform", "loss": each[way]} for each in losses for way in priors
            ]
        else:
            tables = {
                way: TranslationTable.uniform(text if way == "forward" else text.swapped(), threads)
                for way in priors
            }
        ways |= {way: OneWay(table, Uniform(0)) for way, table in tables.items()}
        done = len(aligner.history) // len(ways)
        for iteration in progress(range(done, warm_up + settings.iterations), label, unit=" iterations"):
            for way, each in ways.items():
                each.prior = priors[way] if iteration >= warm_up else each.prior
            # While the table is uniform, the posteriors only repeat the prior.
            aligner.iterate(text, learn_prior=iteration > 0)
            checkpoint.after_step(state)
    for way, each in ways.items():
        each.prior = priors[way]
    return aligner
