"""What the config alone says about how a table's rows differ from their source's."""

from latentext.data.build.task_settings import Table
from latentext.data.catalog.corpora import CORPORA
from latentext.experiment.config import Config
from latentext.experiment.word_settings import WordRun
from latentext.report.fidelity import ANOTHER_METHOD, Departure, of_embedalign, scaled_down

SLIDES_CORPORA = ("europarl-fr", "europarl-de", "paranmt-5m")
SLIDES_ALIGNERS = ("ibm1", "ibm2", "diagonal")
TASK_TABLES: dict[str, Table] = {"senteval": "transfer", "sts": "table3", "probing": "table4"}
"""Each of the slides' tables of sentence tasks, and the table whose tasks it takes."""


def of_tasks(config: Config, table: Table) -> list[Departure]:
    wanted = config.sentence_spaces.task_set(table, config.seed)
    return scaled_down(
        sizes=any(wanted.sizes.values()) and "subsampled tasks",
        probes=table == "table4" and wanted.probes != "senteval-probes" and "other probing sentences",
    )


def of_starting_corpus(config: Config, corpus: str) -> list[Departure]:
    """The paper's Tables 3, 4, 8 and 9 start from its Wikipedia models."""
    dataset = config.corpora[corpus].dataset
    is_wikipedia = dataset and CORPORA[dataset].paper_name == "wikipedia"
    return scaled_down(corpus=not is_wikipedia and f"trained on {corpus} and not Wikipedia")


def of_definitions(config: Config) -> dict[str, list[Departure]]:
    """Under "dictionary NAME", "flow NAME" and "autoencoders"."""
    section = config.definitions
    found = {"autoencoders": of_starting_corpus(config, config.definitions_corpus)}
    for name, dictionary in section.dictionaries.items():
        other = dictionary.dataset != "codwoe-en"
        found[f"dictionary {name}"] = scaled_down(data=other and f"{name} in place of CODWOE")
    for name, flow in section.flows.items():
        if flow.ridge_start or flow.contrastive_weight or flow.joint:
            found[f"flow {name}"] = [Departure(ANOTHER_METHOD, f"the flow {name} is our own")]
        else:
            shorter = flow.training.sentences or (flow.training.epochs or 0) < 100
            found[f"flow {name}"] = scaled_down(flow=(flow.departures() or shorter) and "a smaller flow")
    return found


def of_word_run(config: Config, run: WordRun) -> list[Departure]:
    words = config.embedalign
    if run.variant == "pretrained":
        return []
    pairs = [words.pairs[name] for name in words.variant(run.variant).pairs]
    smaller = any(pair.dataset not in SLIDES_CORPORA or pair.train_size for pair in pairs)
    found = scaled_down(data=smaller and "other or less parallel text")
    if method := words.methods.get(run.entry):
        return found + of_embedalign(method)
    if (aligner := words.aligners.get(run.model)) and aligner.kind not in SLIDES_ALIGNERS:
        found.append(Departure(ANOTHER_METHOD, "not among the slides' aligners"))
    return found


def word_columns(config: Config, slide_table: str) -> list[dict[str, object]]:
    """For each model and variant of one of the slides' tables."""
    words = config.embedalign
    runs = words.runs(slide_table, config.seed)
    shared = of_tasks(config, TASK_TABLES[slide_table]) if slide_table in TASK_TABLES else []
    return [
        {
            "model": run.model,
            "variant": run.variant,
            "departures": of_word_run(config, run) + shared,
            "link_threshold": words.methods[run.model].link_threshold if run.model in words.methods else 0.0,
        }
        for run in {(run.model, run.variant): run for run in runs}.values()
    ]
