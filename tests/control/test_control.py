"""The table of control: its scores against published figures, and users' own attributes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch
import transformers

from latentext.data.catalog.registry import dataset
from latentext.data.store import DatasetFiles
from latentext.errors import LatentextError
from latentext.evaluation.control.judges import open_judge, sides_by_pattern
from latentext.evaluation.control.rival import Rival, cleaned, most_alike
from latentext.evaluation.control.scores import Scorer
from latentext.evaluation.control.settings import AttributeSettings
from latentext.evaluation.control.tasks import Task, own_task, paradetox_task, yelp_task
from latentext.metrics.bleu import corpus_bleu4, tokenised_bleu4_statistics
from latentext.metrics.fluency import Fluency
from latentext.metrics.perplexity import perplexity
from latentext.report.tables.layouts import FURTHER_SEED
from latentext.storage.backbone_records import write_backbone_record
from latentext.storage.backbones import fetch
from workflow_support import Workflow, config, read_rows

CPU = torch.device("cpu")
TENSE = AttributeSettings(pattern=r"\bwas\b", opposite=r"\bis\b")
# Computed apart from this code: accuracy, BLEU, G and perplexity.
DUAL_RL = (85.9, 55.0, 68.7, 351)
RESCORED_BLEU = {"UnsuperMT": 44.3, "Template": 45.2, "DeleteRetrieve": 30.9, "Multi-decoder": 27.8}
RESCORED_BLEU |= {"Cross-alignment": 17.9, "Style embedding": 42.1, "the input": 64.1}


@pytest.fixture(scope="module")
def yelp(real_data):
    files = [
        DatasetFiles.scan(dataset(name), real_data / "yelp", "local") for name in ("yelp", "yelp-systems")
    ]
    return {split: yelp_task(*files, split) for split in ("test", "validation")}


def test_published_outputs_have_their_bleu_and_no_example_is_tested(yelp):
    task = yelp["test"]
    references = [lacking + having for lacking, having in task.references]
    for name, expected in RESCORED_BLEU.items():
        lacking, having = task.sources if name == "the input" else task.systems[name]
        counts = tokenised_bleu4_statistics(references, [*lacking, *having])
        assert 100 * corpus_bleu4(counts) == pytest.approx(expected, abs=0.051)
    assert [len(side) for each in yelp.values() for side in each.sources] == [500, 500, 1000, 1000]


@pytest.mark.slow
def test_the_scorer_gives_the_published_outputs_figures(yelp, tmp_path):
    task, settings = yelp["test"], config("yelp").control.attributes["sentiment"]
    try:
        fluency = Fluency(fetch("distilbert/distilgpt2").folder(), CPU)
        write_backbone_record(settings.classifier, tmp_path / "judge.json")
    except LatentextError:
        pytest.skip(f"needs distilgpt2 and {settings.classifier} in the Hugging Face cache")
    scorer = Scorer(task, open_judge(settings, task.examples, tmp_path / "judge.json", "cpu"), fluency, 0)
    row = scorer(task.systems["DualRL"])
    assert (*(round(row[key], 1) for key in ("accuracy", "bleu", "g")), round(row["perplexity"])) == DUAL_RL


def test_paradetox_follows_its_protocol(real_data):
    files = DatasetFiles.scan(dataset("paradetox"), real_data / "paradetox", "local")
    table = pd.read_csv(files.path("paradetox.tsv"), sep="\t", keep_default_na=False)
    for split, rows in (("test", table[-500:]), ("validation", table[-1000:-500])):
        task = paradetox_task(files, split).limited(500, None)
        assert task.is_possible and list(map(len, [*task.examples, *task.sources])) == [500, 500, 0, 500]
        rude, *rewrites = task.tokenised([rows[column] for column in rows])
        assert task.sources[1] == rude and not {*rude, *rewrites[0]} & {*task.examples[0], *task.examples[1]}
        references = [[text or None for text in each] for each in rewrites]
        row = Scorer(task, open_judge(TENSE, [], None, "cpu"), None, 0)([[], list(map(str.upper, rude))])
        assert row["bleu"] == pytest.approx(sacrebleu.corpus_bleu(rude, references, tokenize="none").score)
        assert row["unchanged"] == 100


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("yelp", "i do n't think it 's well-made , sir !"),
        ("paradetox", "i don 't think it 's well - made , sir !"),
    ],
)
def test_outputs_are_tokenised_as_the_dataset_is(name, expected):
    outputs = [["I don’t think it's well-made, Sir!"], [expected]]
    assert Task("", [], [], dataset=name).tokenised(outputs) == [[expected], [expected]]


@pytest.mark.parametrize(("biases", "side"), [((1, 2), 1), ((-1, -2), 0)])
def test_a_multi_label_judge_asks_about_its_label_alone(tiny, tmp_path, biases, side):
    folder, options = tiny("bert").folder(), {"problem_type": "multi_label_classification"}
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, num_labels=2, id2label={0: "toxic", 1: "threat"}, **options
    )
    model.classifier.load_state_dict({"weight": 0 * model.classifier.weight, "bias": torch.tensor(biases)})
    for part in (model, transformers.AutoTokenizer.from_pretrained(folder)):
        part.save_pretrained(tmp_path / "judge")
    write_backbone_record(str(tmp_path / "judge"), tmp_path / "judge.json")
    settings = AttributeSettings(dataset="paradetox", classifier="judge", label="toxic")
    assert open_judge(settings, [], tmp_path / "judge.json", "cpu").sides(["a fox"]) == [side]


def test_the_rival_answers_as_the_stock_model_does(tiny):
    away, toward = ["bad tea", "a cold bed"], ["a warm bed", "good tea"]
    pairs = most_alike(away, toward)
    assert pairs == [("bad tea", "good tea"), ("a cold bed", "a warm bed")]
    rival, sentences = Rival(tiny("chat"), "cpu"), ["the soup was cold", "no", "the bread was old and dry"]
    stock, expected = transformers.AutoModelForCausalLM.from_pretrained(tiny("chat").folder()), []
    for text in sentences:
        chat, limit = rival.chat(pairs, text), 2 * len(rival.tokenizer.tokenize(text)) + 16
        answer = stock.generate(torch.tensor([chat]), max_new_tokens=limit, do_sample=False)[0, len(chat) :]
        expected.append(cleaned(rival.tokenizer.decode(answer, skip_special_tokens=True), text))
    too_long = "x" * 2000
    assert rival([*sentences, too_long], away, toward) == [*expected, too_long] and len(set(expected)) == 3
    with pytest.raises(LatentextError, match=r"control\.rival.*no chat template"):
        Rival(tiny("gpt2"), "cpu")


@pytest.mark.parametrize("answer", ['Here is the sentence:\n\n"Good tea."', "Good tea.\nI changed a word."])
def test_the_rivals_answer_is_cleaned(answer):
    assert cleaned(answer, "Bad tea.") == "Good tea."


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["llamavae-plus-beta0.0"]),
        ({"models": {"llamavae-plus": None}}, ["llamavae-beta0.0"]),
        ({"control": {"edit_with": ["aae"]}, "seeds": 2}, ["aae", f"aae{FURTHER_SEED}1"]),
        ({"control": {"edit_with": []}}, []),
    ],
)
def test_few_models_edit(changes, expected):
    parsed = config(**changes)
    assert [run for run in parsed.scored_runs("wordnet") if parsed.edits("wordnet", run)] == expected


def test_an_unknown_model_cannot_edit():
    with pytest.raises(LatentextError, match=r"control\.edit_with: 'aee' is not among the models"):
        config(control={"edit_with": ["aee"]})


def test_perplexity_is_the_stock_models(tiny):
    fluency, texts = Fluency(tiny("gpt2").folder(), CPU), ["A red fox", "", "we sing", "an old fox"]
    rows = [
        fluency.tokenizer(f"<|endoftext|>{text.lower()}", return_tensors="pt").input_ids
        for text in texts
        if text
    ]
    losses = [fluency.model(row, labels=row).loss.item() for row in rows]
    expected = np.exp(np.average(losses, weights=[row.shape[1] - 1 for row in rows]))
    assert perplexity(fluency.losses(texts)) == pytest.approx(expected, rel=1e-4)
    assert perplexity(fluency.losses([""])) is None


def test_dropping_the_evidence_is_no_success():
    assert sides_by_pattern(["it WAS", "it is", "it", "was or is"], TENSE) == [1, 0, None, None]
    sources = [
        ["the tea is hot today", "the bed is soft today"],
        ["the tea was cold today", "the car was red then"],
    ]
    outputs = [["the tea was hot today", "the bed soft today"], ["", "the car was red then"]]
    row = Scorer(Task("", [], sources), open_judge(TENSE, [], None, "cpu"), None, 0)(outputs)
    bleu = sacrebleu.corpus_bleu(
        [*outputs[0], *outputs[1]], [[*sources[0], *sources[1]]], tokenize="none"
    ).score
    assert [row[key] for key in ("accuracy", "unchanged", "perplexity")] == [25, 25, None]
    assert (row["bleu"], row["g"]) == pytest.approx((bleu, (25 * bleu) ** 0.5))


def test_own_files_are_split_three_ways(tmp_path):
    files = [tmp_path / name for name in ("no.txt", "yes.txt")]
    for file in files:
        file.write_text(2 * "".join(f"{file.stem} {number}\n\n" for number in range(30)))
    settings = AttributeSettings(having="yes.txt", lacking="no.txt")
    test, validation = (own_task(files, settings, split, 0) for split in ("test", "validation"))
    parts = [*test.examples[1], *test.sources[1], *validation.sources[1]]
    assert sorted(parts) == sorted(f"yes {number}" for number in range(30))
    files[0].write_text("no\n")
    with pytest.raises(LatentextError, match=r"no\.txt has 1 different sentences"):
        own_task(files, settings, "test", 0)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"pattern": "("}, "pattern: not a regular expression"),
        ({"having": "a"}, "go together"),
        ({}, "one source"),
    ],
)
def test_a_wrong_attribute_is_refused_by_its_key(entry, message):
    with pytest.raises(LatentextError, match=f"control.attributes.mine.*{message}"):
        config(control={"attributes": {"mine": entry}})


def test_a_users_attribute_joins_the_table_and_an_absent_one_is_noted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("cat", "fox"):
        Path(f"{name}.txt").write_text("".join(f"the {name} sees {number} hills\n" for number in range(20)))
    attributes = {
        "long": None,
        "mine": {"having": "cat.txt", "lacking": "fox.txt"},
        "absent": {"pattern": "zebra"},
    }
    models = dict.fromkeys(["llamavae", "llamavae-plus", "optimus", "betavae"])
    Workflow("smoke", {"models": models, "control": {"attributes": attributes}}).build(
        "results/smoke/control.csv"
    )
    copy, rival, *moves = read_rows("results/smoke/control.csv")
    assert (copy["method"], copy["accuracy"], copy["bleu"], copy["sentences"]) == (
        "copy",
        "0.0",
        "100.0",
        "4",
    )
    assert (rival["name"], rival["method"], copy["unchanged"]) == ("tiny:chat", "prompted", "100.0")
    assert [(row["name"], row["method"], row["writer"]) for row in moves] == [
        ("aae", "shift", ""),
        ("aae", "edit", "tiny:llama-gqa"),
    ]
    assert "absent: not run" in Path("results/smoke/control.json").read_text()
    assert [row["amount"] for row in read_rows("results/smoke/control-by-amount.csv")] == [
        "",
        "",
        "1.0",
        "2.0",
        "0.5",
        "1.0",
    ]
