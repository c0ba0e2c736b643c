"""One model shared between threads, and models loaded side by side."""

import copy
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import latentext
from training_support import SENTENCES, fit, save
from workflow_support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")
STORED = ROOT / "tests/stored/v1/models"


@pytest.fixture(autouse=True)
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.parametrize("name", ["aae", "llamavae", "llamavae-word-code", "int8"])
def test_threads_get_what_one_would_and_leave_the_model_intact(name, tiny, tmp_path, monkeypatch):
    folder = STORED / name
    if name == "int8":
        backbones = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}
        folder = save(
            fit("llamavae", backbones, 3, int8=True, tune_embeddings=False, style_prefix=1), tmp_path
        )
    options = [{}, {"beams": 2}, {"temperature": 1, "seed": 3}]

    def answer(model, job):
        texts = SENTENCES[: 1 + job % 4]
        return model.reconstruct(texts, max_tokens=6, **options[job % 3]), model.encode(texts).tolist()

    alone, shared = latentext.load(folder), latentext.load(folder)
    expected = [answer(alone, job) for job in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(answer, [shared] * 12, range(12))) == expected
    assert answer(shared, 3) == expected[3]


def test_loading_and_sampling_leave_another_threads_random_numbers_alone(tiny, tmp_path, model_folder):
    optimus = save(fit("optimus", {"encoder": tiny("bert"), "decoder": tiny("gpt2")}), tmp_path)
    folders = [model_folder, optimus, STORED / "llamavae", STORED / "llamavae-word-code"]

    def sample(folder):
        return latentext.load(folder).sample(2, temperature=1, max_tokens=4)

    expected, drawn = list(map(sample, folders)), []
    torch.manual_seed(0)
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(sample, folder) for folder in folders]
        while not all(job.done() for job in jobs):
            drawn.append(torch.rand(()).item())
            time.sleep(0.002)
    assert [job.result() for job in jobs] == expected
    torch.manual_seed(0)
    assert drawn and drawn == [torch.rand(()).item() for _ in drawn]


def test_a_model_can_be_copied(model_folder):
    model = latentext.load(model_folder)
    assert np.array_equal(copy.deepcopy(model).encode(SENTENCES), model.encode(SENTENCES))
