"""The BiLSTM encoder of an attentional translation model: CoVe, and the slides' NMT row."""

import torch
from torch import Tensor, nn

from latentext.align.embedalign.softmax import WordSoftmax
from latentext.baselines.words.settings import TranslationSettings
from latentext.data.readers.parallel import NULL
from latentext.representations.base import WordNetwork


class Network(WordNetwork):
    objective = "nats per translated word"

    def __init__(self, settings: TranslationSettings, source_counts: Tensor, target_counts: Tensor) -> None:
        super().__init__(settings, source_counts, target_counts)
        size = settings.size
        self.embeddings = nn.Embedding(len(source_counts), size, sparse=True)
        self.previous = nn.Embedding(len(target_counts), size, sparse=True)
        for table in (self.embeddings, self.previous):
            nn.init.normal_(table.weight, std=0.3)
        self.encoder = nn.LSTM(size, size, settings.layers, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(size, size, batch_first=True)
        self.query, self.combine = nn.Linear(size, 2 * size, bias=False), nn.Linear(3 * size, size)
        self.words = WordSoftmax(len(target_counts), size, sparse=True)
        self.words.start_at(target_counts)

    def layers(self, source: Tensor) -> Tensor:
        inputs = self.embeddings(source)
        states = self.encoder(inputs)[0]
        return (torch.cat([inputs, states], dim=2) if self.settings.with_inputs else states)[:, :, None]

    def loss(self, source: Tensor, target: Tensor) -> tuple[Tensor, int]:
        memory, is_word = self.encoder(self.embeddings(source))[0], target != NULL
        states = self.decoder(self.previous(nn.functional.pad(target[:, :-1], (1, 0), value=NULL)))[0]
        attended = (self.query(states) @ memory.mT).softmax(dim=2) @ memory
        outputs = self.combine(torch.cat([states, attended], dim=2)[is_word]).tanh()
        classes = self.settings.support if self.training else None
        support = self.words.support(target[is_word], classes, self.settings.support // 4)
        return -support.own_words(outputs).sum(), len(outputs)
