"""Aligners with a pretrained encoder that is read for substitutes, trained under, or tuned."""

import csv
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import latentext
from latentext.align.embedalign.fit import fit_embedalign
from latentext.align.embedalign.folder import write_embedalign
from latentext.align.hub_candidates import FIRST_POSITIONS, candidate_states
from latentext.align.hub_words import HubWords
from latentext.data.readers.parallel import ParallelText
from latentext.errors import LatentextError
from latentext.metrics.aer import alignment_scores, link_counts
from latentext.storage.backbones import fetch
from parallel_support import CPU, cipher, language, small
from workflow_support import Workflow

SENTENCE, PLACE = ["we", "saw", "a", "red", "fox"], 3
SAME_LENGTH = ["old", "big", "shy"]  # in letters, which are the tiny tokenizer's tokens


def replaced(hub, candidates):
    sentences = [[*SENTENCE[:PLACE], word, *SENTENCE[PLACE + 1 :]] for word in [SENTENCE[PLACE], *candidates]]
    return np.stack([states[PLACE] for states in hub.words(sentences)])


def aer(aligner, gold):
    return alignment_scores(link_counts(aligner.align(gold.pairs), gold.annotations))["aer"]


@pytest.mark.parametrize("family", FIRST_POSITIONS)
def test_one_pass_equals_reading_each_sentence_until_the_context_would_change(
    tiny, tmp_path, monkeypatch, family
):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("bert").folder())
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), initializer_range=0.5, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    hub = HubWords(fetch(str(tmp_path)), CPU)
    found, exact = candidate_states(hub, SENTENCE, PLACE, SAME_LENGTH), replaced(hub, SAME_LENGTH)
    assert found[0] == pytest.approx(exact[0], abs=1e-4)
    assert found[:, :2] == pytest.approx(exact[:, :2], abs=1e-4)  # the embeddings and the first layer
    monkeypatch.setattr("latentext.align.hub_candidates.CANDIDATES_AT_ONCE", 2)
    with_others = candidate_states(hub, SENTENCE, PLACE, ["a", *SAME_LENGTH, "enormous"])
    assert with_others[2:-1] == pytest.approx(found[1:], abs=1e-4)


def test_other_models_and_long_sentences_are_read_for_each_candidate(tiny):
    hub = HubWords(tiny("gpt2"), CPU)
    assert candidate_states(hub, SENTENCE, PLACE, ["a"]) == pytest.approx(replaced(hub, ["a"]), abs=1e-4)
    hub, long = HubWords(tiny("bert"), CPU), SENTENCE * 30
    exact = np.stack([each[140] for each in hub.words([long, [*long[:140], "a", *long[141:]]])])
    assert candidate_states(hub, long, 140, ["a"]) == pytest.approx(exact, abs=1e-4)


def test_it_learns_to_align_and_opens_again_knowing_words_that_it_never_saw(tiny, tmp_path):
    settings = small(inference="pretrained", prior="hmm", kl_weight=0.01)
    fitted = fit_embedalign(settings, [language()], True, 0, CPU, "test", tiny("bert"))
    write_embedalign(tmp_path, fitted, {"toy": "toy"}, 0)
    aligner = latentext.load_aligner(tmp_path)
    assert aer(aligner, cipher(30, 5)) < 10
    with warnings.catch_warnings(action="error"):
        ranked = aligner.substitutes("w1 never w2", 1, ["seen", "Never", "unseen"], by="cosine")
    assert ranked[0] == ("Never", 1.0) and len({value for _, value in ranked}) == 3
    with pytest.raises(latentext.LatentextError, match="does not know 🐈;"):
        aligner.substitutes("w1 w2", 1, ["cat", "🐈"])
    (states,) = fitted.model.encode_words([SENTENCE])
    in_place = fitted.model.encode_candidates(SENTENCE, PLACE, [])
    assert in_place.mean[0] == pytest.approx(states.mean[PLACE], abs=1e-4)


def test_the_untrained_row_is_the_model_before_it_learns(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    training = {"sentences": 8, "learning_rate": 1e-12}
    models = {
        "embedalign2": {"variants": []},
        "embedalign-plus": {"variants": ["toy"], "encoder": "tiny:bert", "training": training},
    }
    overlay = {"embedalign": {"models": models, "representations": {"elmo": None, "gpt": None}}}
    Workflow("smoke", overlay).build(table := "results/smoke/embedalign/lexsub.csv")
    rows = {
        (row["model"], row["ranking"]): row for row in csv.DictReader(Path(table).read_text().splitlines())
    }
    trained, untrained = rows["embedalign-plus", "cosine"], rows["embedalign-plus-untrained", "cosine"]
    assert trained["gap"] == untrained["gap"] != rows["random", "random"]["gap"]
    assert trained["fidelity"] == "another method" and "frozen tiny:bert" in trained["recipe"]


def test_a_tuned_encoder_finds_the_links_that_the_table_taught_it(tiny, tmp_path, monkeypatch):
    from latentext.align.counts import tuning

    faster = tuning.TRAINING.model_copy(update={"learning_rate": 0.01, "epochs": 3})
    monkeypatch.setattr(tuning, "TRAINING", faster)
    monkeypatch.setattr("latentext.align.counts.similarity.WEIGHT", 0)  # its random weights know nothing
    monkeypatch.setattr("latentext.align.counts.aligner.table_weight", lambda _: 1)
    pairs, unseen = cipher(400, mark="").pairs, cipher(20, 1, mark="")
    pairs, test = (
        [(one, [other[::-1] + "z" for other in words]) for one, words in each]
        for each in (pairs, unseen.pairs)
    )

    def share_found(aligner):
        cosines = aligner._counts.similarities.cosines(ParallelText.of(test), range(20))
        chosen = [list(zip(each.argmax(axis=1).tolist(), range(len(each)), strict=True)) for each in cosines]
        return alignment_scores(link_counts(chosen, unseen.annotations))["precision"]

    plain = latentext.train_aligner(pairs, "joint-hmm-bert", tiny("bert").path)
    latentext.train_aligner(pairs, "joint-hmm-bert", tiny("bert").path, tune=400).save(tmp_path)
    assert share_found(plain) < 70 and share_found(latentext.load_aligner(tmp_path)) > 90


@pytest.mark.parametrize(
    ("pairs", "model", "tune", "message"),
    [
        ([("a", "b")], "joint-hmm", 5, "uses no encoder"),
        ([("a", "b")], "bert", -1, "give a number of pairs"),
        ([("a", "b")], "bert", True, "give a number of pairs"),
        ([], "bert", 5, "no pair has words"),
        ([("a " * 61, "b")], "bert", 5, "no pair of at most 60 words"),
    ],
)
def test_what_cannot_be_tuned_is_refused(tiny, pairs, model, tune, message):
    with pytest.raises(LatentextError, match=message):
        latentext.train_aligner(pairs, model, tiny("bert").path, tune=tune)


def test_the_command_the_call_and_the_workflow_tune(tiny, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("latentext.align.counts.tuning.CONFIDENT", 0.01)
    Path("pairs.txt").write_text("a b ||| b a\n" * 9)
    options = ["--model", "bert", "--encoder", tiny("bert").path]
    status, links, _ = command("align", "pairs.txt", *options, "--tune", 9, "--save", "typed")
    assert status == 0 and command("align", "pairs.txt", "--model", "./typed")[1] == links
    draws = torch.get_rng_state()
    with torch.no_grad():
        latentext.train_aligner([("a b", "b a")] * 9, "bert", tiny("bert").path, tune=9).save("called")
    assert torch.equal(draws, torch.get_rng_state())
    overlay = {"embedalign": {"aligners": {"joint-hmm-bert": {"similarity": {"tuning_pairs": 9}}}}}
    Workflow("smoke", overlay).build(built := "results/smoke/models/toy/joint-hmm-bert/aligner.json")
    typed, called, by_workflow = (
        latentext.load_aligner(each)._counts.tuned for each in ("typed", "called", built)
    )
    start = HubWords(tiny("bert"), CPU, trainable=True).model.state_dict()
    name = "encoder.layer.0.output.dense.weight"
    assert np.array_equal(typed[name], called[name])
    assert not any(np.array_equal(each[name], start[name]) for each in (typed, by_workflow))
