import pytest

from latentext.errors import LatentextError
from latentext.experiment.early_checks import check_early
from latentext.experiment.paths import Paths
from workflow_support import config

PRESETS = ["smoke", "cpu-long", "gpu", "paper", "worldtree", "ablation", "reproduce"]


def test_presets_keep_their_results_apart():
    assert len({config(preset).results_dir for preset in [None, *PRESETS]}) == 1 + len(PRESETS)


@pytest.mark.parametrize("preset", [None, "cpu-long", "gpu", "paper"])
def test_table_2_has_the_papers_twelve_models(preset):
    pretrained = [f"{kind}-beta{beta}" for kind in ("llamavae", "optimus") for beta in (0.0, 0.1, 0.5, 1.0)]
    ours = [] if preset == "paper" else ["llamavae-plus-beta0.0"]
    assert sorted(config(preset).run_names("wordnet")) == sorted(
        [*pretrained, *ours, "aae", "laae", "daae", "betavae"]
    )


@pytest.mark.parametrize(
    "preset",
    [None, "smoke", "worldtree", "cpu-long", "gpu", "paper", "decoders", "hansards", "seeds", "reproduce"],
)
def test_llamavae_is_the_papers_architecture_and_optimus_sees_as_much(preset):
    models = config(preset).models
    own, rival = models["llamavae"], models.get("optimus")
    assert "sentence-t5" in own.encoder and own.train_encoder
    assert not any(
        [own.word_code, own.learnt_code, own.adapter_size, own.residual_scale, own.injected_layers]
    )
    if rival and preset != "smoke":
        # Like the encoder's rate, that of the noise is each model's own.
        shared = {"include": {"training", "continuation", "betas"}}
        shared["exclude"] = {"continuation": {"noise_learning_rate"}}
        assert own.model_dump(**shared) == rival.model_dump(**shared)


def test_our_recipe_goes_with_llamavae_unless_it_is_named():
    assert "llamavae-plus" not in config(models={"llamavae": None}).models
    kept = config(models={"llamavae": None, "llamavae-plus": {}}).models
    assert "llamavae" not in kept and kept["llamavae-plus"] == config().models["llamavae-plus"]


@pytest.mark.parametrize("preset", [None, "smoke", "worldtree", "ablation", "cpu-long", "gpu", "paper"])
def test_every_beta_has_the_same_start_and_budget(preset):
    whole = config(preset)
    for key in whole.models:
        runs = [run for name in whole.run_names(whole.main_corpus) if (run := whole.runs[name]).entry == key]
        budgets = {
            (run.parent, run.settings.training, dict(run.settings).get("continuation")) for run in runs
        }
        assert len(budgets) == 1, key


def test_a_corpus_has_its_own_betas_and_budget_and_its_text_depends_on_neither():
    own = {"betas": [0.0, 0.7], "budget_scale": 0.25}
    usual, less = config(), config(corpora={"wordnet": own})
    assert [name for name in less.run_names("wordnet") if "optimus" in name] == ["optimus-beta0.0"]
    for name, key in (
        ("optimus-start", "training"),
        ("optimus-beta0.0", "continuation"),
        ("aae", "training"),
    ):
        scaled, whole = (getattr(each.run_on("wordnet", name).settings, key) for each in (less, usual))
        assert 4 * scaled.sentences == whole.sentences
    assert less.corpora["wordnet"].text() == usual.corpora["wordnet"].text()
    with pytest.raises(LatentextError, match=r"has none of models\.llamavae\.betas"):
        config(corpora={"wordnet": {"betas": [0.7]}})
    with pytest.raises(LatentextError, match=r"multiplies models\.aae\.training\.sentences"):
        config(corpora={"wordnet": own}, models={"aae": {"training": {"sentences": None, "epochs": 1}}})


@pytest.mark.parametrize("own, usual, rates", [(0.5, [0.1, 0.2], [0.1, 0.2]), (None, 0.1, [0.1])])
def test_a_corpuss_rate_gives_way_to_a_sweep_and_to_null(own, usual, rates):
    found = config(
        corpora={"wordnet": {"learning_rates": {"aae": own}}},
        models={"aae": {"training": {"learning_rate": usual}}},
    )
    runs = [found.run_on("wordnet", name) for name in found.runs if name.startswith("aae")]
    assert [run.settings.training.learning_rate for run in runs] == rates


def test_models_that_differ_in_their_kl_term_alone_have_equal_starts():
    runs = config("ablation").runs
    assert runs["kl-100-start"].settings == runs["kl-400-start"].settings


def test_the_paper_preset_inherits_no_shortcut():
    paper = config("paper")
    assert paper.reconstruction.bleurt.required and paper.definitions.flows["paper"].departures() == []
    assert all(method.departures() == [] for method in paper.embedalign.methods.values())
    for name, model in paper.models.items():
        assert model.departures() == [], name
        assert model.training.sentences is None
        for key, field in type(model).model_fields.items():
            if not field.is_required() and key not in ("word_dropout", "log_variance_weight"):
                assert getattr(model, key) == field.default, (name, key)


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"sed": 1}, "sed: unknown key; did you mean 'seed'"),
        (
            {"models": {"aae": {"training": {"batchsize": 1}}}},
            r"models.aae.training.batchsize: .*'batch_size'",
        ),
        (
            {"models": {"mine": {"kind": "gan"}}},
            "models.mine.kind: unknown value 'gan'; choose from llamavae",
        ),
        ({"models": {"mine": {"like": "lamavae"}}}, "did you mean 'llamavae'"),
        ({"models": {"llamavae": {"betas": [-1]}}}, "models.llamavae.betas.0"),
        ({"models": {"aae": None, "mine": {"like": "aae"}}}, "which null removes"),
        ({"corpora": {"mine": "a.csv"}}, "corpora.mine: needs keys and values"),
        ({"corpora": {"a/b": {"dataset": "wordnet"}}}, "becomes a file name"),
    ],
)
def test_mistakes_are_named(overlay, message):
    with pytest.raises(LatentextError, match=message):
        config(**overlay)


def test_removing_a_pair_removes_what_uses_it():
    words = config(embedalign={"pairs": {"en-fr": None}}).embedalign
    assert {run.variant for run in words.model_runs(0)} == {"en-de", "en1-en2"} and words.ablation is None


def test_a_model_can_start_from_another():
    mine = config(models={"mine": {"like": "llamavae", "decoder": "other", "betas": [0.5]}})
    assert mine.runs["mine-beta0.5"].parent == "mine-start"
    assert mine.models["mine"].encoder == mine.models["llamavae"].encoder


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"models": {"llamavae": {"decoder": "t5"}}}, "decoder 't5' is a t5 model"),
        ({"models": {"optimus": {"encoder": "./nope"}}}, "models.optimus.encoder: './nope' is not a folder"),
        ({"corpora": {"mine": {"path": "t5/config.json", "column": "txt"}}}, "no column 'txt'"),
        ({"corpora": {"mine": {"path": "absent.csv"}}}, r"corpora\.mine\.path: .*absent\.csv does not exist"),
    ],
)
def test_what_a_job_would_meet_is_refused_before_any(tmp_path, monkeypatch, overlay, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t5").mkdir()
    (tmp_path / "t5/config.json").write_text('{"model_type": "t5"}')
    with pytest.raises(LatentextError, match=message):
        check_early(Paths(config(**overlay)))


def test_a_corpus_has_its_own_rate_for_one_model_and_its_own_numbers_of_test_sentences():
    own = {"learning_rates": {"llamavae": 0.002}, "reconstructions": 7, "paths": 3}
    both = config(corpora={"own": {"dataset": "wordnet"} | own, "usual": {"dataset": "wordnet"}})
    changed = [name for name in both.runs if both.run_on("own", name) != both.run_on("usual", name)]
    assert changed == [name for name, run in both.runs.items() if run.entry == "llamavae"]
    assert {both.run_on("own", name).settings.training.learning_rate for name in changed} == {0.002}
    assert (both.reconstructions_on("own"), both.paths_on("own")) == (7, 3)
    assert both.reconstructions_on("usual") == both.reconstruction.sentences
    assert both.paths_on("usual") == both.geometry.pairs
    assert both.corpora["own"].text() == both.corpora["usual"].text()
    with pytest.raises(LatentextError, match=r"corpora\.wordnet\.learning_rates: 'lamavae'.*llamavae"):
        config(corpora={"wordnet": {"learning_rates": {"lamavae": 0.002}}})
