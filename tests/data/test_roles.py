import yaml

from latentext.data.catalog.corpora import read_roles
from latentext.evaluation.geometry.roles import factor_values
from workflow_support import ROOT


def test_each_default_factor_varies_in_the_real_lists(real_data):
    config = yaml.safe_load((ROOT / "config.yaml").read_text(encoding="utf-8"))
    items = list(read_roles(real_data / "worldtree/t5vqvae/explanations_te.txt"))
    values = factor_values(items, config["geometry"]["disentanglement"]["factors"])
    assert len(values) == 3440 and all(len(set(factor)) > 5 for factor in values.T)
