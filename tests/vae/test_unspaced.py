"""Text without spaces, in the LSTMs and the scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import sacrebleu
import torch
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import sentence_bleu

from latentext.metrics import bleu
from latentext.metrics.codwoe import sense_bleu
from latentext.metrics.mover import MoverDistance
from latentext.vae.description import Blueprint
from latentext.vae.fit import fit_new
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.kinds import build_network
from latentext.vae.lstm import commonest_words
from training_support import CPU, RUN, save, settings_of

CHINESE = (Path(__file__).parents[1] / "cases/chinese.txt").read_text(encoding="utf-8").splitlines()
SPACED = [
    "老师 今天 在 家里 看书 。",
    "he works at 中华人民共和国教育部 now",
    "ผม ชอบ กิน ข้าว",
    "un café noir",
    "나는 학교에 간다",
]


def lstm(vocabulary, **changes):
    return build_network(Blueprint(settings_of("aae", **changes), vocabulary=vocabulary), CPU, torch.float32)


def test_bleu_counts_characters_as_other_scorers_do():
    outputs = CHINESE[1:] + CHINESE[:1]
    expected = sacrebleu.corpus_bleu(outputs, [CHINESE], tokenize="zh").score / 100
    assert bleu.corpus_bleu4(bleu.bleu4_statistics(CHINESE, outputs)) == pytest.approx(expected)
    assert bleu.corpus_bleu4(bleu.tokenised_bleu4_statistics([CHINESE], outputs)) == pytest.approx(expected)
    unigrams = [sentence_bleu([list(a)], list(b), [1]) for a, b in zip(CHINESE, outputs, strict=True)]
    assert bleu.sentence_bleu1(CHINESE, outputs) == pytest.approx(unigrams)


@pytest.mark.parametrize(
    "text", ["老师今天看书。", "今日は本を読みます。", "ผมชอบกินข้าวผัด มากที่สุดในโลกเลย", "我用iPhone拍照"]
)
def test_an_identical_sentence_scores_1(text):
    assert bleu.corpus_bleu4(bleu.bleu4_statistics([text], [text])) == pytest.approx(1)
    assert sense_bleu([text], [text]) == pytest.approx([1])


def test_the_movers_distance_looks_up_characters():
    distance = MoverDistance.static(dict(zip("猫狗吃", np.eye(3), strict=True)))
    assert distance("猫吃", "狗吃") == pytest.approx(2**0.5 / 2)


def test_text_with_spaces_keeps_its_words():
    outputs = [text.rpartition(" ")[0] for text in SPACED]
    expected = [sentence_bleu([a.split()], b.split(), [1]) for a, b in zip(SPACED, outputs, strict=True)]
    assert bleu.sentence_bleu1(SPACED, outputs) == pytest.approx(expected)
    assert commonest_words(SPACED, 100) == " ".join(SPACED).split()


def test_a_stored_vocabulary_of_whole_sentences_reads_as_it_was_trained():
    decoder = lstm(CHINESE).decoder
    assert decoder.tokenize([CHINESE[0]]) == [[3]] and decoder.detokenize([3, 4]) == " ".join(CHINESE[:2])


@given(st.text("老师のーกั้。a1, ", max_size=12))
def test_tokens_give_the_text_back(text):
    decoder = lstm(commonest_words([*CHINESE, text], 1000)).decoder
    assert decoder.detokenize(decoder.tokenize([text])[0]) == " ".join(text.split())


def test_the_denoiser_drops_characters():
    torch.manual_seed(0)
    network = lstm(commonest_words(CHINESE, 1000), word_dropout=0.3)
    lengths = [len(text) for text in network.corrupt(CHINESE)]
    assert 6 < np.mean(lengths) < 8 and min(lengths) > 0


def test_an_lstm_learns_and_writes_such_text(tmp_path):
    texts = ["老师看书。", "孩子跑步。", "我用 big iPhone 拍照", "医生买菜。"]
    trained = fit_new(settings_of("aae", 200), {}, replace(RUN, sentences=texts, validation=texts))
    model = TrainedAutoencoder(save(trained, tmp_path), "cpu")
    assert model.decode(latents := model.encode(texts)) == texts
    assert model.score(texts, latents).tokens.tolist() == [6, 6, 9, 6]
