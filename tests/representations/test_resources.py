"""What training and scoring a word representation may take of the machine."""

import tracemalloc

import numpy as np

from latentext.baselines.words.fit import fit_network
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import ElmoSettings
from latentext.data.readers.parallel import ParallelText
from latentext.data.tasks import Example, Task
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.words import sentence_tasks
from training_support import CPU, unusable_gpu

SHAPE = (13, 32)


def test_training_on_the_cpu_starts_no_gpu(monkeypatch):
    unusable_gpu(monkeypatch)
    text, settings = ParallelText.of([(["a", "b"], ["A"])] * 4), ElmoSettings(kind="elmo", pair="toy", size=8)
    assert (
        fit_network(network_class("elmo", None), settings, (text, text), 0, CPU, "elmo").validation_loss > 0
    )


class NumberedLayers:
    """Each sentence's vectors say which one it is. Only the top layer tells odd from even."""

    layer = "mix"

    def sentence_layers(self, sentences, every):
        numbers = [int(words[0]) for words in sentences]
        layers = np.ones((len(numbers), *SHAPE), np.float32)
        layers[:, -1, 0] = 9 * (np.array(numbers) % 2 - 0.5)
        return layers


def task(name, numbers):
    examples = [Example((str(number),), str(number % 2)) for number in numbers]
    splits = {"train": examples[:-200], "validation": examples[-200:-100], "test": examples[-100:]}
    return Task(name, "classification", splits)


def test_scoring_holds_few_copies_of_a_tasks_layers():
    encoder, settings = NumberedLayers(), ClassifierSettings(protocols=["sklearn"])
    list(
        sentence_tasks.score_word_space(
            [NumberedLayers()], [task("imports", range(300))], settings, False, 0, CPU
        )
    )
    tasks = [task("first", range(6000)), task("second", range(11_900, 5900, -1))]
    tracemalloc.start()
    rows = list(sentence_tasks.score_word_space([encoder], tasks, settings, False, 0, CPU))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [row["values"]["accuracy"] for row in rows] == [100, 100]
    assert peak < 3 * 6000 * np.prod(SHAPE) * 4
