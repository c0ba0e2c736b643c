import json
import os
import shutil
import subprocess
import sys

import pytest
import sentencepiece
import torch
import transformers
from safetensors.torch import load_file, save_file

from latentext.errors import LatentextError
from latentext.metrics.bleurt import bleurt_scores

REFERENCES = ["A bird sings.", "a dog runs", "the cat runs", "Café  ﬁsh, 東京 1,000", "a bird", ""]
CANDIDATES = ["a dog runs", "A bird sings.", "the dog sings", "the cats", "", "a dog"]
PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] . , ##s a the bird dog cat cafe sing run".split()  # noqa: SIM905
SIZES = {
    "vocab_size": 64,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 48,
    "initializer_range": 0.5,  # large weights, so that scores depend on every token
    "num_labels": 1,
}

# Run by bleurt-pytorch's interpreter: the layouts are then the ones that it really writes.
SAVE_WITH_BLEURT_PYTORCH = """
import json, sys, torch
from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification
from bleurt_pytorch.bleurt.tokenization_bleurt import BleurtSPTokenizer, BleurtTokenizerFast
vocabularies, out, sizes = sys.argv[1:]
torch.manual_seed(0)
for name, width, tokenizer in [
    ("bert-type", None, BleurtTokenizerFast(f"{vocabularies}/vocab.txt")),
    ("bleurt-20", 8, BleurtSPTokenizer(f"{vocabularies}/spm.model")),
]:
    config = BleurtConfig(embedding_size=width, **json.loads(sizes))
    BleurtForSequenceClassification(config).save_pretrained(f"{out}/{name}")
    tokenizer.save_pretrained(f"{out}/{name}")
"""


@pytest.fixture(scope="module")
def vocabularies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabularies")
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    with (folder / "spm.model").open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(REFERENCES[:3]),
            model_writer=model,
            vocab_size=40,
            hard_vocab_limit=False,
            control_symbols=["[CLS]", "[SEP]"],
            minloglevel=2,
        )
    return folder


@pytest.fixture
def original(tmp_path, vocabularies):
    torch.manual_seed(0)
    folder = tmp_path / "original"
    transformers.BertForSequenceClassification(transformers.BertConfig(**SIZES)).save_pretrained(folder)
    shutil.copy(vocabularies / "vocab.txt", folder)
    return folder


def edit_weights(folder, edit):
    path = folder / "model.safetensors"
    save_file(edit({key: value.clone() for key, value in load_file(path).items()}), path, {"format": "pt"})


def to_bleurt_pytorch_layout(folder, embedding_size):
    def rename(key):
        key = key.replace("embedding_hidden_mapping_in", "embedding_projection")
        return key if key.startswith("classifier") else "bleurt." + key.split(".", 1)[1]

    positions = {"bleurt.embeddings.position_ids": torch.arange(48)[None]}  # older releases saved this buffer
    edit_weights(folder, lambda weights: {rename(key): value for key, value in weights.items()} | positions)
    (folder / "config.json").write_text(
        json.dumps({"model_type": "bleurt", "embedding_size": embedding_size, **SIZES})
    )


def test_bert_layouts_equal_a_plain_padded_call(original):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(original)
    tokenizer = transformers.AutoTokenizer.from_pretrained(original)
    expected = (
        model(**tokenizer(REFERENCES, CANDIDATES, padding=True, return_tensors="pt")).logits[:, 0].tolist()
    )
    assert abs(expected[0] - expected[1]) > 0.01  # the order within a pair matters
    assert bleurt_scores(original, REFERENCES, CANDIDATES, "cpu") == pytest.approx(expected, abs=1e-4)
    to_bleurt_pytorch_layout(original, None)
    assert bleurt_scores(original, REFERENCES, CANDIDATES, "cpu") == pytest.approx(expected, abs=1e-4)
    assert bleurt_scores(original, [], [], "cpu").shape == (0,)


def test_the_bleurt_20_layout_equals_rembert(tmp_path, vocabularies):
    torch.manual_seed(0)
    config = transformers.RemBertConfig(input_embedding_size=8, **SIZES)
    model = transformers.RemBertForSequenceClassification(config).eval()
    model.save_pretrained(tmp_path)
    to_bleurt_pytorch_layout(tmp_path, 8)
    pieces = sentencepiece.SentencePieceProcessor(str(shutil.copy(vocabularies / "spm.model", tmp_path)))
    first = [pieces["[CLS]"], *pieces.encode("a bird"), pieces["[SEP]"]]
    second = [*pieces.encode("the dog"), pieces["[SEP]"]]
    segments = torch.tensor([[0] * len(first) + [1] * len(second)])
    expected = model(torch.tensor([first + second]), token_type_ids=segments).logits.item()
    assert bleurt_scores(tmp_path, ["a bird"], ["the dog"], "cpu")[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda weights: {key: value for key, value in weights.items() if "classifier" not in key},
            "2 missing",
        ),
        (lambda weights: weights | {"classifier.weight": torch.zeros(2, 16)}, "1 mismatched"),
        (
            lambda weights: weights | {"bert.encoder.layer.2.output.dense.bias": torch.zeros(16)},
            "1 unexpected",
        ),
    ],
)
def test_weights_that_do_not_all_load_are_refused(original, edit, message):
    edit_weights(original, edit)
    with pytest.raises(LatentextError, match=message):
        bleurt_scores(original, ["a"], ["a"], "cpu")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), r"no \.safetensors"),
        (lambda folder: os.truncate(folder / "model.safetensors", 100), "cannot load"),
        (lambda folder: (folder / "vocab.txt").unlink(), r"no spm\.model, vocab\.txt"),
        (lambda folder: (folder / "spm.model").write_text("damaged"), r"spm\.model is damaged"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "gpt2"}'), "neither bert nor"),
        (shutil.rmtree, r"config\.json is missing"),
    ],
)
def test_damaged_folders_are_named(original, damage, message):
    damage(original)
    with pytest.raises(LatentextError, match=message):
        bleurt_scores(original, ["a"], ["a"], "cpu")


def test_a_long_pair_is_cut_as_the_tokenizer_would_cut_it(original, capsys):
    references, candidates = (
        ["a", "a", "cat " * 60, "a bird " * 30],
        ["a", "dog " * 45, "the dog", "run " * 99],
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(original)
    tokenizer = transformers.AutoTokenizer.from_pretrained(original)
    # Of two long sentences the original BLEURT leaves the reference the odd token.
    cut = tokenizer(
        references,
        [*candidates[:3], "run " * 22],
        truncation=True,
        max_length=48,
        padding=True,
        return_tensors="pt",
    )
    expected = model(**cut).logits[:, 0].tolist()
    assert bleurt_scores(original, references, candidates, "cpu") == pytest.approx(expected, abs=1e-4)
    assert "3 of 4 pairs are cut" in capsys.readouterr().err


def test_pickled_weights_give_the_same_scores(original, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    expected = bleurt_scores(original, REFERENCES, CANDIDATES, "cpu")
    torch.save(load_file(original / "model.safetensors"), original / "pytorch_model.bin")
    (original / "model.safetensors").unlink()
    assert bleurt_scores(original, REFERENCES, CANDIDATES, "cpu") == pytest.approx(expected)


@pytest.mark.parametrize("python", [None, "no-such-folder/bin/python", sys.executable])
def test_an_engine_without_its_environment_explains_the_set_up(original, python, capfd):
    with pytest.raises(LatentextError, match="bleurt_setup"):
        bleurt_scores(original, ["a"], ["a"], "cpu", "bleurt-pytorch", python)
    assert "Traceback" not in capfd.readouterr().err


def test_the_set_up_leaves_a_used_folder_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    command = [sys.executable, "-m", "latentext.metrics.bleurt_setup", tmp_path]
    assert "holds other files" in subprocess.run(command, capture_output=True, text=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.skipif(
    not os.environ.get("LATENTEXT_BLEURT_PYTHON"),
    reason="needs bleurt-pytorch's environment: set LATENTEXT_BLEURT_PYTHON (docs/tables.md)",
)
@pytest.mark.slow
def test_the_engines_agree(tmp_path, vocabularies, original):
    python = os.environ["LATENTEXT_BLEURT_PYTHON"]
    subprocess.run(
        [python, "-c", SAVE_WITH_BLEURT_PYTORCH, vocabularies, tmp_path, json.dumps(SIZES)], check=True
    )
    for folder in [tmp_path / "bert-type", tmp_path / "bleurt-20", original]:
        ours = bleurt_scores(folder, REFERENCES, CANDIDATES, "cpu")
        theirs = bleurt_scores(folder, REFERENCES, CANDIDATES, "cpu", "bleurt-pytorch", python)
        assert ours.std() > 0.05
        assert ours == pytest.approx(theirs, abs=1e-4)
