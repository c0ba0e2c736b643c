"""ELMo's bidirectional language model, on words. Both directions share the embeddings and the softmax."""

import torch
from torch import Tensor, nn

from latentext.align.embedalign.softmax import WordSoftmax
from latentext.baselines.words.settings import ElmoSettings
from latentext.data.readers.parallel import NULL
from latentext.representations.base import WordNetwork


class Network(WordNetwork):
    objective = "nats per word, over both directions"

    def __init__(self, settings: ElmoSettings, source_counts: Tensor, target_counts: Tensor) -> None:
        super().__init__(settings, source_counts, target_counts)
        size = settings.size
        self.embeddings = nn.Embedding(len(source_counts), size, sparse=True)
        nn.init.normal_(self.embeddings.weight, std=0.3)
        self.ahead, self.back = (
            nn.ModuleList(nn.LSTM(size, size, batch_first=True) for _ in range(settings.layers))
            for _ in range(2)
        )
        self.words = WordSoftmax(len(source_counts), size, sparse=True)
        self.words.start_at(source_counts)

    def directions(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """Each [sentences, 2 + words, 1 + layers, size], with the sentence's boundaries at both ends."""
        inputs, found = self.embeddings(nn.functional.pad(source, (1, 1), value=NULL)), []
        for stack, start in ((self.ahead, inputs), (self.back, inputs.flip(1))):
            states = [start]
            for depth, lstm in enumerate(stack):
                states.append(lstm(states[-1])[0] + (states[-1] if depth else 0))
            found.append(torch.stack(states, dim=2))
        return found[0], found[1].flip(1)

    def layers(self, source: Tensor) -> Tensor:
        return torch.cat(self.directions(source), dim=3)[:, 1:-1]

    def predicting_states(self, source: Tensor) -> Tensor:
        """[sentences, 2, words, size]: from the words before each one, and from those after it."""
        ahead, back = self.directions(source)
        return torch.stack([ahead[:, :-2, -1], back[:, 2:, -1]], dim=1)

    def loss(self, source: Tensor, target: Tensor) -> tuple[Tensor, int]:
        wanted = source[:, None].expand(-1, 2, -1)
        classes = self.settings.support if self.training else None
        support = self.words.support(wanted, classes, self.settings.support // 4)
        return -support.own_words(self.predicting_states(source)).sum(), wanted.numel()
