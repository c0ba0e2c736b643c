"""Results that should give each verdict."""

import numpy as np
import pytest

from latentext.errors import LatentextError
from latentext.experiment import departures
from latentext.metrics.bootstrap import RESAMPLES, mean_interval
from latentext.report.claims.claims import declared, judge_claims
from latentext.report.fidelity import of_autoencoder, with_departures
from latentext.report.published import published
from latentext.report.tables.layouts import LAYOUTS
from latentext.report.tables.reading import add_seed, difference
from report_support import table2_row, table2_rows
from workflow_support import config

WHOLE = {"dataset": "wordnet", "partial": False, "sentences": 100_000}


def verdict(tables, claim="llamavae-beats-optimus"):
    tables = {name: {"rows": rows} for name, rows in tables.items()}
    return next(row for row, _ in judge_claims(tables) if row["claim"] == claim)


@pytest.mark.parametrize(
    ("lead", "expected"), [(0.02, "supported"), (-0.02, "contradicted"), (0.001, "no difference")]
)
def test_the_verdict_follows_the_paired_difference(lead, expected):
    first, second, *_ = rows = table2_rows(lead)
    assert first["bleu1_low"] < second["bleu1"] < first["bleu1_high"]
    found = verdict({"table2": rows})
    assert found["verdict"] == found["observed"] == expected
    assert (found["fidelity"], found["substitutes"]) == ("as published", "")
    assert found["effect_low"] < found["effect"] == pytest.approx(lead) and lead < found["effect_high"]


def test_no_difference_comes_with_its_bound():
    found = verdict({"table2": table2_rows(0.001)})
    assert f"within ±{found['effect_high']:.2g}" in found["notes"] and 0.001 < found["effect_high"] < 0.02


def test_a_gap_near_zero_is_inconclusive_unless_it_is_shown_to_be_small():
    def noisy(row):
        scores = np.random.default_rng(len(row["model"])).normal(0, 0.5, 20)
        return row | mean_interval(scores - scores.mean() + row["bleu1"], 0).columns("bleu1")

    def with_published(row):
        return row | {"published_bleu": 0.5 + 0.002 * (row["model"] == "llamavae")}

    wide = list(map(noisy, table2_rows(0.001)))
    for rows in (wide, list(map(with_published, table2_rows(0.001)))):
        assert verdict({"table2": rows})["verdict"] == "inconclusive"
    tables = {"table2": {"rows": table2_rows(0.001)}}
    add_seed(tables, {"table2": {"rows": table2_rows(-0.03)}}, "other")
    assert verdict({"table2": tables["table2"]["rows"]})["verdict"] == "inconclusive"


def test_a_claim_without_its_table_or_rows_is_not_run():
    assert verdict({})["verdict"] == "not run" and verdict({})["notes"] == "needs table2"
    assert verdict({"table2": table2_rows(0.1)[::2]})["verdict"] == "not run"


def as_the_preset_trains(preset, entry, lead):
    """Table 2's rows on a whole WordNet, with `entry` in the place of LlaMaVAE."""
    rows = []
    for model, key, mean in (("llamavae", entry, 0.5 + lead), ("optimus", "optimus", 0.5)):
        settings = config(preset).runs[f"{key}-beta0.0"].settings
        found = of_autoencoder(settings, WHOLE, settings.training.budget(98_000) / 98_000)
        rows.append(with_departures(table2_row(model, "wordnet", 0.0, mean), found))
    return rows


@pytest.mark.parametrize(
    ("preset", "entry", "level", "said"),
    [
        ("paper", "llamavae", "as published", ""),
        ("gpu", "llamavae", "scaled down", "LlaMaVAE's decoder is TinyLlama"),
        (None, "llamavae", "scaled down", "under 30 epochs"),
        (None, "llamavae-plus", "another method", "z also codes the words"),
    ],
)
def test_the_real_presets_reach_every_verdict_at_every_level(preset, entry, level, said):
    for lead, expected in ((0.02, "supported"), (-0.02, "contradicted"), (0.001, "no difference")):
        found = verdict({"table2": as_the_preset_trains(preset, entry, lead)})
        assert (found["verdict"], found["fidelity"]) == (expected, level) and said in found["substitutes"]
        assert found["covers"] == "1 of the source's 16 comparisons (wordnet)"


def test_the_paper_preset_is_as_published_in_every_table_and_the_default_is_not():
    def found(preset):
        settings = config(preset)
        flows = departures.of_definitions(settings)
        words = departures.word_columns(settings, "aer") + departures.word_columns(settings, "senteval")
        slides = ("embedalign", "embedalign2", "ibm1", "ibm2", "diagonal", "skipgram")
        return [
            departures.of_tasks(settings, "table4"),
            departures.of_starting_corpus(settings, settings.main_corpus),
            *(each for name, each in flows.items() if "ridge" not in name),
            *(each["departures"] for each in words if each["model"] in slides),
            *(
                of_autoencoder(settings.models[kind], WHOLE, 50)
                for kind in ("aae", "laae", "daae", "betavae")
            ),
        ]

    assert not any(found("paper")) and all(found(None))


@pytest.mark.parametrize("change", [{"partial": True}, {"sentences": 60_000}, {"dataset": None}])
def test_less_or_other_text_is_scaled_down(change):
    settings = config("paper").models["llamavae"]
    assert [each.level for each in of_autoencoder(settings, WHOLE | change, 30)] == ["scaled down"]


def test_a_table_that_does_not_record_its_fidelity_is_not_taken_as_published():
    assert verdict({"table2": table2_rows(0.1, fidelity=None)})["fidelity"] == "another method"


@pytest.mark.parametrize("lead", [0.1, 0.0, -0.1])
@pytest.mark.parametrize("seen", [2e8, 5e7])
def test_rows_with_different_budgets_decide_nothing_either_way(lead, seen):
    found = verdict({"table2": table2_rows(lead, sentences_seen=seen, fidelity="scaled down")})
    assert found["verdict"] == "inconclusive" and "different budgets" in found["notes"]


@pytest.mark.parametrize(("lead", "expected"), [(0.018, "supported"), (-0.018, "contradicted")])
def test_a_small_clear_gap_decides_whatever_the_models_settings(lead, expected):
    assert verdict({"table2": table2_rows(lead, int8=True)})["verdict"] == expected


def test_a_win_by_other_decoding_or_without_a_control_does_not_count():
    shared = {"pair": "en-fr", "variant": "en-fr", "direction": "forward", "aer_control": 50}
    for change, said in (
        ({"link_threshold": 0.3}, "decoded differently"),
        ({"aer_control": None}, "no control"),
    ):
        rows = [
            exact(20, "aer", model="embedalign", **shared | change),
            exact(30, "aer", model="ibm1", **shared),
        ]
        found = verdict({"embedalign/aer": rows}, "embedalign-beats-ibm1")
        assert found["verdict"] == "inconclusive" and said in found["notes"]


@pytest.mark.parametrize(
    ("rank", "published_rank", "expected"),
    [(0.3, None, "not run"), (0.3, 0.2235, "supported"), (0.495, 0.2235, "contradicted")],
)
def test_the_codwoe_baselines_are_beaten_on_codwoe_and_not_by_beating_chance(rank, published_rank, expected):
    shared = {"dictionary": "some", "vectors": "sgns", "published_rank": published_rank}
    rows = [exact(rank, "rank", model="llamavae", flow="paper", **shared)]
    rows.append(exact(0.5, "rank", model="mean-vector", **shared))
    assert verdict({"table8": rows}, "lookup-beats-baselines")["verdict"] == expected


def test_a_winner_that_does_not_beat_its_control_decides_nothing():
    def observed(lead, margin):
        rows = [row | {"bleu1_shuffled": row["bleu1"] - margin} for row in table2_rows(lead)]
        return verdict({"table2": rows})

    assert [observed(lead, 0.2)["observed"] for lead in (0.02, -0.02)] == ["supported", "contradicted"]
    assert [observed(lead, 0.01)["open"] for lead in (0.02, -0.02)] == [16, 16]


@pytest.mark.parametrize(("control", "expected"), [(50, "supported"), (15, "inconclusive")])
def test_an_error_rate_has_to_be_below_its_control(control, expected):
    shared = {"pair": "en-fr", "variant": "en-fr", "direction": "forward", "aer_control": control}
    rows = [exact(aer, "aer", model=model, **shared) for model, aer in (("embedalign", 20), ("ibm1", 30))]
    assert verdict({"embedalign/aer": rows}, "embedalign-beats-ibm1")["verdict"] == expected


def test_the_word_code_earns_no_verdict():
    alone = {
        f"bleu1_meaning{key[5:]}": value
        for key, value in table2_row("llamavae", "", 0, 0.3).items()
        if key.startswith("bleu1")
    }
    assert verdict({"table2": table2_rows(0.4, **alone)})["observed"] == "contradicted"


def test_a_gap_that_another_seed_reverses_is_open():
    tables = {"table2": {"rows": table2_rows(0.05)}}
    add_seed(tables, {"table2": {"rows": table2_rows(-0.03)}}, "other")
    found = verdict({"table2": tables["table2"]["rows"]})
    assert (found["verdict"], found["seeds"], found["open"]) == ("inconclusive", 2, 16)
    assert found["effect_seed_std"] == pytest.approx(np.std([0.05, -0.03], ddof=1))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({}, "this run's seed"),
        ({"betas": [0.0]}, "this run's seed"),
        ({"decoder": "x"}, "differs in decoder"),
        ({"training_data": "x"}, "differs in training_data"),
    ],
)
def test_only_the_same_run_with_another_seed_counts_as_one(change, said):
    with pytest.raises(LatentextError, match=said):
        add_seed(
            {"table2": {"rows": table2_rows(0.1)}}, {"table2": {"rows": table2_rows(0.1, **change)}}, "other"
        )


def test_variants_of_a_model_add_no_comparisons():
    rows = table2_rows(0.1, ["wordnet"])
    variants = [
        row | {"name": f"v{n}-beta{row['beta']}"}
        for n in range(3)
        for row in table2_rows(-0.1, ["wordnet"])[::2]
    ]
    assert verdict({"table2": variants + rows}) == verdict({"table2": rows})


def test_the_gaps_interval_is_a_bootstrap_of_the_differences():
    first, second = np.random.default_rng(0).normal(size=(2, 40))
    rows = [{"x": each.mean()} | mean_interval(each, 3).columns("x") for each in (first, second)]
    random = np.random.default_rng(3)
    draws = [(first - second)[random.integers(40, size=40)].mean() for _ in range(RESAMPLES)]
    assert difference(rows[0], "x", rows[1], "x").bounds() == pytest.approx(
        np.percentile(draws, [2.5, 97.5]), abs=1e-5
    )


def exact(value, column, **row):
    return row | {column: value} | mean_interval([value], 0).columns(column)


def test_the_sources_own_tables_bear_their_claims_out():
    """This checks each declaration's direction and counts."""
    probes = [name for name in published("table4")[0] if name not in ("model", "beta", "source")]
    tasks = [name for name in published("senteval")[0] if name not in ("model", "variant")]
    tables = {
        "table2": [
            exact(row["bleu"], "bleu1", name=f"{row['model']}-beta{row['beta']}", **row)
            for row in published("table2")
        ],
        "table3": [
            exact(row[column], "spearman", model=model, beta=row["beta"], dataset=task)
            | {f"published_spearman{'_weighted' * (model == 'bert-flow')}": row[column]}
            for row in published("table3")
            for model in [
                {"glove-mean": "glove", "bert-base-flow": "bert-flow"}.get(row["model"], row["model"])
            ]
            for task in ("STS-B", "SICK-R", "STS12", "STS13", "STS14", "STS15")
            if row[column := task.lower().replace("-", "")]
        ],
        "table4": [
            exact(row[task], "accuracy", dataset=task, protocol="mlp", **row)
            for row in published("table4")
            for task in probes
        ],
        "table6": [exact(row.pop("smoothness"), "smoothness", **row) for row in published("table6")],
        "embedalign/aer": [
            exact(row.pop("aer"), "aer", variant=row["pair"], direction="forward", **row)
            for row in published("aer")
        ],
        "embedalign/lexsub": [exact(row.pop("gap"), "gap", **row) for row in published("lexsub")],
        "embedalign/senteval": [
            exact(row[task], "accuracy", dataset=task, **row)
            for row in published("senteval")
            for task in tasks
            if row[task]
        ],
    }
    for name, table in (("table8", "table8"), ("table9", "table9")):
        tables[name] = [
            exact(
                row["moverscore"],
                "moverscore_inverse",
                flow="paper",
                vectors=row["embedding"],
                model=row["model"],
            )
            | exact(row["rank"], "rank")
            for row in published(table)
        ]
    for name, rows in tables.items():  # the sources print no controls
        scores = (score for score in LAYOUTS[name].scores if score.control)
        controls = {score.control: 100 if score.lower_is_better else 0 for score in scores}
        tables[name] = [row | controls for row in rows]
    judged = [
        row for row, found in judge_claims({name: {"rows": rows} for name, rows in tables.items()}) if found
    ]
    assert len(judged) == 21
    similarity = [row for row in judged if row["table"] == "table3"]
    assert [row["published_effect"] for row in similarity] == pytest.approx(
        [row["effect"] for row in similarity]
    )
    # Its gains are in no row of the slides' tables.
    assert [row["claim"] for row in judged if row["verdict"] != "supported"] == ["sentence-latent-helps"]


def test_every_claim_names_a_table_and_its_scores():
    for claim in declared().values():
        assert (
            claim.note
            if claim.table is None
            else set(claim.scores) <= {score.column for score in LAYOUTS[claim.table].scores}
        )


def test_the_slides_claims_name_rows_that_cpu_long_builds():
    plan = config("cpu-long").embedalign
    runs = {f"embedalign/{name}": plan.runs(name, 0) for name in ("aer", "lexsub", "senteval", "ablation")}
    for name, claim in declared().items():
        for side in (claim.better, claim.worse) if claim.table in runs else ():
            model = (claim.where | side)["model"]
            assert model in {"random", *(run.model for run in runs[claim.table])}, name
