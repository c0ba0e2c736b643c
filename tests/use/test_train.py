"""`latentext.train`, fine-tuning, saving and sharing, on tiny backbones."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from scipy.stats import spearmanr

import latentext
from hub_support import local_hub
from latentext import LatentextError
from latentext.experiment.plan import read_config
from latentext.training import checkpoints
from training_support import unusable_gpu
from workflow_support import ROOT, Workflow, read_rows

pytestmark = pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")
CORPUS = ROOT / "presets/smoke-sentences.txt"
TEXTS = CORPUS.read_text().splitlines()
SMALL = {"latent_size": 48, "max_tokens": 40}


@pytest.fixture(scope="module")
def options(tiny):
    backbones = {"encoder": tiny("sentence-t5").name, "decoder": tiny("llama-gqa").name}
    return backbones | {"budget": 96, "settings": SMALL}


@pytest.fixture(scope="module")
def folder(options, tmp_path_factory):
    latentext.train(iter(TEXTS), folder := tmp_path_factory.mktemp("trained") / "model", **options)
    return folder


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights(folder):
    return Path(folder, "weights.safetensors").read_bytes()


def planned(options, **entry):
    entry = (
        {role: options[role] for role in ("encoder", "decoder")}
        | SMALL
        | {"training": {"sentences": 96}}
        | entry
    )
    return Workflow(
        None, {"corpora": {"wordnet": None, "toy": {"path": str(CORPUS)}}, "models": {"llamavae-plus": entry}}
    )


def test_the_call_the_command_and_the_workflow_give_the_same_weights(folder, options, command):
    Path("small.yaml").write_text(yaml.safe_dump(SMALL))
    Path("in.csv").write_text("id;body\n" + "".join(f"1;{text}\n" for text in TEXTS), "utf-8-sig")
    flags = [f"--{key}={options[key]}" for key in ("encoder", "decoder", "budget")]
    status, output, log = command(
        "train", "in.csv", "--column=body", "-o", "mine", "--settings=small.yaml", *flags
    )
    assert (status, output) == (0, []) and "On 30 held-out sentences" in log and "from meaning: " in log
    planned(options).build((built := "results/models/toy/llamavae-plus-beta0.0") + "/model.json")
    assert weights("mine") == weights(folder) == weights(built)

    latentext.train(TEXTS, "tuned", init_from=folder, budget=96)
    planned(options, init_from=str(folder)).build(f"{built}/model.json")
    assert weights("tuned") == weights(built) != weights(folder)
    assert json.loads(Path("tuned/model.json").read_text())["training"]["sentences_seen"] == 192


def test_an_interrupted_training_resumes_to_the_same_weights_and_draws_its_curves(
    folder, options, monkeypatch, capsys
):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator", reason="needs dev")

    def stopping(self, state, terminated=None, real=checkpoints.Checkpoint.after_step):
        signal.raise_signal(signal.SIGINT)
        real(self, state)

    torch.manual_seed(5)
    before = torch.get_rng_state()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints.Checkpoint, "after_step", stopping)
        latentext.train(TEXTS, "mine", live_curves=True, **options)
    assert len(events.EventAccumulator("mine/tensorboard").Reload().Scalars("loss")) == 1
    latentext.train(TEXTS, "mine", live_curves=True, **options)
    assert "resuming from" in capsys.readouterr().err and weights("mine") == weights(folder)
    drawn = [each.value for each in events.EventAccumulator("mine/tensorboard").Reload().Scalars("loss")]
    assert drawn == pytest.approx([float(row["loss"]) for row in read_rows("mine/history.csv")], rel=1e-4)
    assert torch.equal(before, torch.get_rng_state()) and not Path("mine/.checkpoints").exists()


def test_a_finished_model_is_returned_and_never_replaced(folder, options, model_folder, capsys):
    before = weights(folder)
    latentext.train(TEXTS, folder, **options)
    assert "already trained" in capsys.readouterr().err
    with pytest.raises(LatentextError, match="holds another model"):
        latentext.train(TEXTS, folder, seed=1, **options)
    with pytest.raises(LatentextError, match="holds another model"):
        latentext.load(model_folder).save(folder)
    assert weights(folder) == before


def test_overwrite_replaces_a_model_only_once_the_new_one_is_whole(
    folder, options, model_folder, monkeypatch
):
    latentext.load(model_folder).save("mine")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        during_training(patch, lambda: signal.raise_signal(signal.SIGINT))
        latentext.train(TEXTS, "mine", overwrite=True, **options)
    assert weights("mine") == weights(model_folder)
    with pytest.raises(LatentextError, match=r"holds another model.*--overwrite"):
        latentext.train(TEXTS, "mine", **options)
    latentext.train(TEXTS, "mine", overwrite=True, **options)
    assert weights("mine") == weights(folder) and not Path("mine/README.md").exists()
    latentext.load(model_folder).save("mine", overwrite=True)
    assert weights("mine") == weights(model_folder) and "bleu" not in Path("mine/scores.json").read_text()
    with pytest.raises(LatentextError, match="holds another model"):
        latentext.train(TEXTS, "mine", **options)


def test_overwrite_keeps_a_readme_that_is_no_card(folder, options):
    (notes := shutil.copytree(folder, Path("mine")) / "README.md").write_text("My notes")
    latentext.train(TEXTS, "mine", overwrite=True, **options | {"budget": 8})
    assert weights("mine") != weights(folder) and notes.read_text() == "My notes"


def during_training(monkeypatch, action):
    """Once, after the first step."""
    waiting, real = [action], checkpoints.Checkpoint.after_step

    def after_step(*arguments, **named):
        if waiting:
            waiting.pop()()
        real(*arguments, **named)

    monkeypatch.setattr(checkpoints.Checkpoint, "after_step", after_step)


def test_a_paused_training_keeps_its_folder(folder, options, model_folder, monkeypatch):
    def others_try():
        with pytest.raises(LatentextError, match="perhaps paused"):
            latentext.train(TEXTS, "mine", seed=1, **options)
        with pytest.raises(LatentextError, match="perhaps paused"):
            latentext.load(model_folder).save("mine")

    during_training(monkeypatch, others_try)
    latentext.train(TEXTS, "mine", **options)
    assert weights("mine") == weights(folder) and not list(Path("mine").glob(".*"))


def test_a_model_that_was_copied_in_meanwhile_is_not_replaced(options, model_folder, monkeypatch):
    during_training(monkeypatch, lambda: shutil.copytree(model_folder, "mine", dirs_exist_ok=True))
    with pytest.raises(LatentextError, match="holds another model"):
        latentext.train(TEXTS, "mine", **options)
    assert weights("mine") == weights(model_folder)


@pytest.mark.parametrize("name", ["weights.safetensors", "model.json"])
def test_the_same_request_mends_a_truncated_model(folder, options, name, capsys):
    file = shutil.copytree(folder, Path("mine")) / name
    file.write_bytes(file.read_bytes()[:-9])
    latentext.train(TEXTS, "mine", **options)
    assert weights("mine") == weights(folder) and "already trained" not in capsys.readouterr().err


def test_training_on_the_cpu_starts_no_gpu(options, monkeypatch):
    unusable_gpu(monkeypatch)
    latentext.train(TEXTS, "mine", device="cpu", **options | {"budget": 8})
    assert Path("mine/scores.json").exists()


@pytest.mark.parametrize(
    ("sentences", "changes", "message"),
    [
        ("missing.txt", {}, "missing.txt"),
        (["one", "two"], {}, "too few"),
        ([*TEXTS, None], {}, "sentence 301 is None"),
        (TEXTS, {"budget": 0}, "budget: input should be greater than 0"),
        (TEXTS, {"colum": "a"}, "no option 'colum'"),
        (TEXTS, {"settings": {"betas": [0, 1]}}, "trains one model"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, sentences, changes, message):
    with pytest.raises(LatentextError, match=message):
        latentext.train(sentences, "mine", **options | changes)
    assert not Path("mine").exists()


@pytest.mark.parametrize("name", ["weights.safetensors", "scores.json", "request.json", ".checkpoints/mine"])
def test_a_users_file_is_never_written_over(options, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    with pytest.raises(LatentextError, match="would be lost"):
        latentext.train(TEXTS, ".", **options)
    assert Path(name).read_text() == "mine"


def test_fine_tuning_says_where_it_started_and_what_it_left_out(folder, capsys):
    settings = {"init_from": str(folder), "max_tokens": 25, "training": {"sentences": 999}}
    latentext.train(TEXTS, "mine", budget=8, settings=settings).save("mine")
    assert "sentences over 25 tokens were left out" in capsys.readouterr().err
    assert all(part in Path("mine/README.md").read_text() for part in ("Fine-tuned from", "104 sentences"))


def test_fine_tuning_cannot_change_the_network(folder, options):
    with pytest.raises(LatentextError, match="has latent_size: 48, which fine-tuning cannot change to 64"):
        latentext.train(TEXTS, "mine", init_from=folder, settings={"latent_size": 64})
    with pytest.raises(LatentextError, match=r"models\.llamavae-plus\.init_from: .* has latent_scale"):
        planned(options, init_from=str(folder), latent_scale=1).pending("results/table2.csv")


def test_init_writes_a_project_for_one_corpus(command):
    Path('my "text".csv').write_text("body\nsome words\n")
    assert "no column" in command("init", "other", "--corpus", 'my "text".csv', "--column", "none")[0]
    assert command("init", "--corpus", 'my "text".csv', "--column", "body")[0] == 0
    (corpus,) = read_config().corpora.values()
    assert (corpus.path, corpus.column) == (str(Path('my "text".csv').absolute()), "body")
    assert not Path("other").exists()


def test_the_encoders_own_vectors_become_text(folder, options):
    from sentence_transformers import SentenceTransformer

    model = latentext.load(folder, exact=True)  # in 8 bits, its own encoder gives slightly other vectors
    vectors = SentenceTransformer(options["encoder"]).encode(TEXTS[:3])
    assert model.from_embeddings(vectors) == model.decode(model.weigh(model.encode(TEXTS[:3]), words=0))
    assert model.from_embeddings([6 * vectors, vectors / 6]) == 2 * [model.from_embeddings(vectors)]
    with pytest.raises(LatentextError, match="is zero"):
        model.from_embeddings(0 * vectors)
    with pytest.raises(LatentextError, match="this model's have 24 numbers"):
        model.from_embeddings(np.zeros(48))
    with pytest.raises(LatentextError, match="encoder was trained"):
        latentext.load(ROOT / "tests/stored/v1/models/aae").from_embeddings(vectors)


def test_a_pushed_model_comes_back_with_its_card(options, tmp_path, monkeypatch):
    with local_hub(monkeypatch, tmp_path) as hub:
        hub.repositories |= {f"maker/{role}": Path(options[role]) for role in ("encoder", "decoder")}
        Path(options["decoder"], "README.md").write_text("---\nlicense: apache-2.0\n---\n")
        named = options | {"encoder": "maker/encoder", "decoder": "maker/decoder"}
        model = latentext.train(TEXTS, "mine", **named)
        model.push_to_hub("me/mine", license="mit", token="made-up")
        assert np.allclose(latentext.load("me/mine").encode(TEXTS[:3]), model.encode(TEXTS[:3]), atol=1e-5)
        pushed = hub.repositories["me/mine"]
        with pytest.raises(LatentextError, match="'refused/mine' could not be written"):
            model.push_to_hub("refused/mine", token="made-up")
    _, header, card = (pushed / "README.md").read_text().split("---\n")
    assert yaml.safe_load(header)["base_model"] == ["maker/encoder", "maker/decoder"]
    loss = json.loads(Path("mine/scores.json").read_text())["loss"]
    wanted = [
        "maker/decoder: apache-2.0",
        "These weights: mit",
        "learnt code",
        f"{loss:.3f}",
    ]
    assert [part for part in wanted if part not in card] == []
    assert weights(pushed) == weights("mine") and "examples" not in (pushed / "scores.json").read_text()


def test_a_saved_model_opens_and_spares_other_files(folder):
    (model := latentext.load(folder)).save("copy")
    assert weights("copy") == weights(folder) and "BLEU-4" in Path("copy/README.md").read_text()
    assert latentext.load("copy").reconstruct(TEXTS[0]) == model.reconstruct(TEXTS[0])
    Path("copy/README.md").write_text("edited")
    model.save("copy")
    assert Path("copy/README.md").read_text() == "edited"
    Path("README.md").write_text("mine")
    with pytest.raises(LatentextError, match="would be lost"):
        model.save(".")
    with pytest.raises(LatentextError, match="which others do not have"):
        model.push_to_hub("me/mine")


@pytest.fixture(scope="module")
def sts(folder):
    """The model, the columns of a local STS file, and the Spearman correlation worked out by hand."""
    rows, model = read_rows(ROOT / "presets/smoke-pairs.csv"), latentext.load(folder)
    first, second, scores = ([row[name] for row in rows] for name in ("first", "second", "score"))
    cosines, scores = model.similarity(first, second).diagonal(), list(map(float, scores))
    return model, first, second, scores, pytest.approx(spearmanr(cosines, scores)[0], abs=0.01)


def test_sentence_transformers_evaluators_take_a_model(sts):
    from sentence_transformers.sentence_transformer import evaluation

    model, first, second, scores, expected = sts
    assert (
        evaluation.EmbeddingSimilarityEvaluator(first, second, scores)(model)["spearman_cosine"] == expected
    )
    assert model.similarity(*2 * [model.encode(first, truncate_dim=4)]).diagonal() == pytest.approx(1)
    texts = dict(zip("abc", TEXTS, strict=False))
    found = evaluation.InformationRetrievalEvaluator(texts, texts, {key: {key} for key in texts})(model)
    assert found["cosine_accuracy@1"] == 1


def test_mteb_gets_long_texts_cut_and_a_number_for_two_vectors(folder):
    model, long = latentext.load(folder, exact=True), "the sea is cold " * 500
    batches = torch.utils.data.DataLoader([{"text": text} for text in (long, long + "now", "we sing")], 2)
    first, second, third = model.encode(batches, task_metadata=None, hf_split="test", hf_subset="default")
    assert float(model.similarity(first, second)) == pytest.approx(1)
    assert third == pytest.approx(model.encode("we sing"), abs=1e-4)
    with pytest.raises(LatentextError, match="split it into sentences"):
        model.encode(long)


@pytest.mark.slow
def test_mteb_takes_a_model(sts, tmp_path, monkeypatch):
    monkeypatch.setenv("MTEB_CACHE", str(tmp_path))
    mteb, datasets = (
        pytest.importorskip(name, reason="needs the dev extra") for name in ("mteb", "datasets")
    )
    model, first, second, scores, expected = sts
    task = mteb.get_task("STSBenchmark")
    pairs = datasets.Dataset.from_dict({"sentence1": first, "sentence2": second, "score": scores})
    task.dataset, task.data_loaded = datasets.DatasetDict(test=pairs), True
    assert mteb.evaluate(model, task, cache=None)[0].get_score() == expected


def test_another_request_leaves_a_stopped_training(folder, options, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        during_training(patch, lambda: signal.raise_signal(signal.SIGINT))
        latentext.train(TEXTS, "mine", **options)
    with pytest.raises(LatentextError, match=r"holds a stopped training.*--overwrite"):
        latentext.train(TEXTS, "mine", seed=1, **options)
    assert list(Path("mine/.checkpoints").glob("*.safetensors"))
    with pytest.raises(LatentextError, match="not fully trained; repeat its `latentext train`"):
        latentext.load("mine")


def test_damaged_weights_are_named_with_the_way_to_mend_them(folder, options):
    file = shutil.copytree(folder, Path("mine")) / "weights.safetensors"
    file.write_bytes(file.read_bytes()[:-9] + bytes(range(9)))
    with pytest.raises(LatentextError, match=r"weights.safetensors is damaged.*--overwrite"):
        latentext.train(TEXTS, "mine", **options)
    latentext.train(TEXTS, "mine", overwrite=True, **options)
    assert weights("mine") == weights(folder)
