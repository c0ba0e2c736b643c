"""Every decoder family, against attention written out by hand."""

from typing import Any, NamedTuple

import pytest
import torch
from transformers import AttentionInterface, AutoModelForCausalLM

from latentext.storage.tiny_backbones import DECODERS
from latentext.vae import generation
from training_support import SENTENCES, untrained

RECIPES = {
    "paper": ("llamavae", {}, []),
    "prefix": ("llamavae", {"tune_embeddings": False, "style_prefix": 2}, ["one line", "two"]),
    "steered": (
        "llamavae",
        {
            "tune_embeddings": False,
            "style_prefix": 1,
            "injected_layers": 1,
            "residual_scale": 1,
            "adapter_size": 4,
        },
        ["one line"],
    ),
    "optimus": ("optimus", {}, []),
}


class Case(NamedTuple):
    decoder: Any
    recipe: str
    stock: Any
    """A second copy of the stock model, which attends by `reference_attention`."""


CASES = [(family, recipe) for family in DECODERS for recipe in ("paper", "steered")]
# These ask nothing more of a family.
CASES += [(family, recipe) for family in ("llama-gqa", "qwen3", "gpt2") for recipe in ("prefix", "optimus")]


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request, tiny):
    family, recipe = request.param
    kind, changes, prefix = RECIPES[recipe]
    torch.manual_seed(0)
    backbones = {"encoder": tiny("bert" if kind == "optimus" else "sentence-t5"), "decoder": tiny(family)}
    decoder = untrained(kind, backbones, prefix, **changes).decoder.requires_grad_(False)
    for name, weight in decoder.named_parameters():
        if name in ("memory.weight", "embedding_offset.weight"):
            weight.normal_(std=0.2)
        elif name.startswith("steering."):
            weight.normal_(std=0.1)
    if decoder.output_bias is not None:
        decoder.output_bias[decoder.end_token] = -5  # or tied embeddings would repeat the opening newline
    stock = AutoModelForCausalLM.from_pretrained(tiny(family).folder(), attn_implementation="reference")
    stock.resize_token_embeddings(len(decoder.head()[0]), mean_resizing=False)
    if recipe in ("paper", "optimus"):  # which add tokens
        stock.load_state_dict(decoder.model.state_dict())
    return Case(decoder, recipe, stock.requires_grad_(False))


@pytest.fixture
def decoder(case):
    return case.decoder


@pytest.fixture
def latents():
    return torch.randn(len(SENTENCES), 16, generator=torch.Generator().manual_seed(1))


def reference_attention(module, query, key, value, mask, *, scaling, slots, prefix, hidden, **_):
    """One head and one position at a time."""
    _, heads, length, size = query.shape
    output = torch.empty(1, length, heads, size)
    for head in range(heads):
        shared = head // (heads // key.shape[1])
        for position in range(length):
            keys, values = key[0, shared, : position + 1], value[0, shared, : position + 1]
            if position >= prefix and module.layer_idx in slots:
                slot = slots[module.layer_idx][shared][None]
                keys, values = torch.cat([slot, keys[hidden:]]), torch.cat([slot, values[hidden:]])
            output[0, position, head] = (keys @ query[0, head, position] * scaling).softmax(0) @ values
    return output, None


AttentionInterface.register("reference", reference_attention)


def steer(layer, steering, latent, prefix):
    """Hooks on one stock layer, which leave the prefix alone."""
    added = []

    def before(_, arguments):
        states, after_prefix = arguments[0], (torch.arange(arguments[0].shape[1]) >= prefix)[:, None]
        size = states.norm(dim=-1, keepdim=True) / states.shape[-1] ** 0.5 * after_prefix
        states = states + size * (steering.shift.weight @ latent + steering.shift.bias)
        unit = states / states.norm(dim=-1, keepdim=True) * states.shape[-1] ** 0.5
        added.append(size * steering.adapters[0](unit))
        return states, *arguments[1:]

    return [
        layer.register_forward_pre_hook(before),
        layer.register_forward_hook(lambda _, __, output: output + added.pop()),
    ]


def reference_logits(case, latent, tokens):
    """The stock model reads the prefix and one sentence whole."""
    decoder, recipe, stock = case
    prefix, hooks = decoder.prefix_tokens if RECIPES[recipe][2] else [], []
    embeddings = stock.get_input_embeddings()(torch.tensor([prefix + tokens]))
    if recipe == "optimus":
        embeddings += decoder.embedding_offset.weight @ latent
    slots = dict(enumerate((decoder.memory.weight @ latent).reshape(decoder.memory_shape)))
    if recipe == "steered":  # in the second of two layers alone
        slots = {1: slots[0]}
        top = next(module for name, module in stock.named_modules() if name.endswith(".1"))
        hooks = steer(top, decoder.steering, latent, len(prefix))
    output = stock(
        inputs_embeds=embeddings,
        position_ids=1 + torch.arange(embeddings.shape[1])[None],
        slots=slots,
        prefix=len(prefix),
        hidden=int(recipe == "prefix"),
        use_cache=False,
    )
    for hook in hooks:
        hook.remove()
    return output.logits[0, len(prefix) :] + (0 if decoder.output_bias is None else decoder.output_bias)


def test_injection_equals_reference_attention(case, decoder, latents):
    inputs = [[decoder.start_token, *tokens] for tokens in decoder.tokenize(SENTENCES)]
    expected = torch.cat([reference_logits(case, *each) for each in zip(latents, inputs, strict=True)])
    found = decoder.logits(decoder.hidden_states(latents, inputs))
    torch.testing.assert_close(found, expected, atol=2e-4, rtol=0)
    assert (decoder.logits(decoder.hidden_states(latents.flip(0), inputs)) - found).abs().max() > 0.1


def test_cached_decoding_equals_uncached(decoder, latents):
    cached = generation.greedy(decoder, latents, 8)
    for latent, generated in zip(latents, cached, strict=True):
        tokens = []
        while len(tokens) < len(generated.tokens):
            logits = decoder.logits(decoder.hidden_states(latent[None], [[decoder.start_token, *tokens]]))[-1]
            logits[decoder.banned_tokens] = -torch.inf
            tokens.append(int(logits.argmax()))
        assert tokens == generated.tokens
    # A cache that gave every row the first one's states would make these equal.
    assert len({tuple(generated.tokens) for generated in cached}) > 1


def test_results_ignore_the_rest_of_the_batch(decoder, latents):
    targets = decoder.tokenize(SENTENCES)
    alone = [decoder.sentence_losses(latents[[row]], [targets[row]]) for row in range(len(targets))]
    torch.testing.assert_close(decoder.sentence_losses(latents, targets), torch.cat(alone))
    torch.testing.assert_close(decoder.training_losses(latents, targets)[0], torch.cat(alone).sum())
    for search in (generation.greedy, lambda *arguments: generation.beam_search(*arguments, beams=3)):
        # As text, because an untrained end token ties with the newline that it was copied from.
        together = [decoder.detokenize(each.tokens) for each in search(decoder, latents, 6)]
        assert together == [decoder.detokenize(search(decoder, z[None], 6)[0].tokens) for z in latents]


def test_loss_counts_each_token_and_the_end_but_no_padding(case, decoder, latents):
    targets = decoder.tokenize(SENTENCES)
    logits = reference_logits(case, latents[2], [decoder.start_token, *targets[2]])
    expected = torch.nn.functional.cross_entropy(
        logits, torch.tensor([*targets[2], decoder.end_token]), reduction="sum"
    )
    torch.testing.assert_close(decoder.sentence_losses(latents, targets)[2], expected, atol=1e-3, rtol=0)
