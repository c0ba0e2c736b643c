import os

import pytest
import torch

from latentext.errors import LatentextError
from latentext.training.devices import choose_device


@pytest.fixture
def unusable_gpu(tmp_path, monkeypatch):
    """The driver lists a GPU, and torch cannot use it."""
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla V100'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if torch.cuda.is_available() or torch.backends.mps.is_available():
        pytest.skip("needs a machine without a usable GPU")


@pytest.mark.parametrize(("cuda", "advice"), [(None, "CPU build"), ("13.0", "=cuda12"), ("12.6", "=cuda13")])
def test_an_unusable_gpu_is_reported_with_the_build_to_install(unusable_gpu, monkeypatch, cuda, advice):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.warns(UserWarning, match=f"using the CPU.*{advice}"):
        assert choose_device().type == "cpu"
    with pytest.raises(LatentextError, match=advice):
        choose_device("cuda")


@pytest.mark.filterwarnings("error:using the CPU")
def test_a_gpu_that_is_left_out_on_purpose_is_not(unusable_gpu, monkeypatch):
    assert choose_device("cpu").type == "cpu"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert choose_device().type == "cpu"
