"""The rival of `edit`: an instruction-tuned model that is shown the examples, and asked for a rewrite.

The examples are earlier turns of its chat. On Yelp's validation sentences that did better than two lists.
"""

import os
import re
from collections.abc import Sequence

import torch
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import TfidfVectorizer

from latentext.errors import LatentextError
from latentext.runtime.products import CpuLinear, for_inference
from latentext.runtime.progress import progress
from latentext.storage.backbones import Backbone, hub_file, loading
from latentext.training.devices import choose_device
from latentext.vae.fast.inference import run_plain
from latentext.vae.injection import PrefixRecorder
from latentext.vae.language_model import attention_span
from latentext.vae.pretrained import language_model

SHOWN, AT_ONCE = 80, 32
INSTRUCTION = (
    "Rewrite each sentence in the same way as in the earlier turns. Change as few words as possible."
)
Pairs = list[tuple[str, str]]


class Rival:
    def __init__(self, backbone: Backbone, device: str) -> None:
        from transformers import AutoTokenizer

        with loading(backbone) as folder:
            self.tokenizer = AutoTokenizer.from_pretrained(folder)
        if backbone.revision and not self.tokenizer.chat_template:  # newer models have a file for it
            file = hub_file(f"{backbone.name}@{backbone.revision}", "chat_template.jinja")
            self.tokenizer.chat_template = file and file.read_text("utf-8")
        if not self.tokenizer.chat_template:
            raise LatentextError(
                f"config: control.rival: '{backbone.name}' has no chat template; "
                "name an instruction-tuned model, or null"
            )
        self.device = choose_device(device)
        pretrained = language_model(backbone, self.device, torch.float32)
        self.model, self.span = pretrained.model.to(self.device).eval(), attention_span(pretrained.config)
        self.head = CpuLinear(self.model.get_output_embeddings().weight)
        for_inference(self.model.get_decoder())

    @torch.no_grad()
    def __call__(self, sentences: Sequence[str], away: Sequence[str], toward: Sequence[str]) -> list[str]:
        """A sentence for which the model has no room is left as it is."""
        pairs = most_alike(away, toward)[-SHOWN:]
        while pairs and len(self.chat(pairs, "")) > self.span // 2:
            pairs = pairs[1:]
        chats = {text: self.chat(pairs, text) for text in sentences}
        limits = {text: 2 * len(self.tokenizer.tokenize(text)) + 16 for text in chats}
        texts = [text for text in chats if len(chats[text]) + limits[text] <= self.span]
        texts.sort(key=limits.__getitem__)
        if not texts:
            return list(sentences)
        shared = list(os.path.commonprefix([chats[text][:-1] for text in texts]))  # noqa: RUF071
        run_plain(self.model, [shared], [0], prompt := PrefixRecorder())
        rewrites: dict[str, str] = {}
        for start in progress(range(0, len(texts), AT_ONCE), "rewriting", unit="batch"):
            batch = texts[start : start + AT_ONCE]
            rests = [chats[text][len(shared) :] for text in batch]
            answers = self._answers(prompt, rests, [limits[text] for text in batch])
            rewrites |= zip(batch, map(cleaned, answers, batch), strict=True)
        return [rewrites.get(text, text) for text in sentences]

    def chat(self, pairs: Pairs, sentence: str) -> list[int]:
        turns = [{"role": "system", "content": INSTRUCTION}]
        for place, text in enumerate([*(text for pair in pairs for text in pair), sentence]):
            turns.append({"role": ("user", "assistant")[place % 2], "content": text})
        return self.tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_dict=False)

    def _answers(self, prompt: PrefixRecorder, rests: list[list[int]], limits: list[int]) -> list[str]:
        """Greedily, to the end of the turn."""
        hidden = run_plain(self.model, rests, [prompt.length] * len(rests), read := PrefixRecorder(prompt))
        going, ends = list(range(len(rests))), [prompt.length + len(rest) for rest in rests]
        hidden = hidden[going, [len(rest) - 1 for rest in rests]]
        cache = read.branches(going, list(map(len, rests)))
        answers: list[list[int]] = [[] for _ in rests]
        special = set(self.tokenizer.all_special_ids)
        while True:
            tokens, kept = self.head(hidden).argmax(dim=1), []
            for place, (row, token) in enumerate(zip(going, tokens.tolist(), strict=True)):
                answers[row].append(token)
                kept += [place] * (token not in special and len(answers[row]) < limits[row])
            if not kept:
                return self.tokenizer.batch_decode(answers, skip_special_tokens=True)
            if len(kept) < len(going):
                cache.select(tokens.new_tensor(kept))
            going = [going[place] for place in kept]
            positions = [ends[row] + len(answers[row]) - 1 for row in going]
            hidden = run_plain(self.model, [answers[row][-1:] for row in going], positions, cache)[:, 0]


def most_alike(away: Sequence[str], toward: Sequence[str]) -> Pairs:
    """The two sides' examples, matched one to one by their words. The closest pairs come last."""
    words = TfidfVectorizer(token_pattern=r"\w+|\S").fit_transform([*away, *toward])
    cosines = (words[: len(away)] @ words[len(away) :].T).toarray()
    matched = zip(*linear_sum_assignment(cosines, maximize=True), strict=True)
    return [(away[row], toward[column]) for row, column in sorted(matched, key=cosines.__getitem__)]


def cleaned(answer: str, sentence: str) -> str:
    """Its first line, without a preamble or quotation marks that the sentence does not have."""
    if ": " not in sentence:
        answer = re.sub(r"(?i)^[^:\n]*\b(here|rewrit\w+|sentence)\b[^:\n]*:\s+(?=\S)", "", answer)
    line = answer.strip().partition("\n")[0].strip()
    return line if '"' in sentence else re.sub(r'^["“](.*)["”]$', r"\1", line)
