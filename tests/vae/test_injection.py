"""Every decoder family, against attention written out by hand."""

import pytest
import torch
from transformers import AttentionInterface, AutoModelForCausalLM

from latentext.storage.tiny_backbones import DECODERS
from latentext.vae import generation
from latentext.vae.decoders import InjectedDecoder
from latentext.vae.layers import stock_layers
from training_support import SENTENCES, settings_of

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


@pytest.fixture(
    scope="module", params=[(family, recipe) for family in DECODERS for recipe in RECIPES], ids="-".join
)
def decoder(request, tiny):
    family, recipe = request.param
    kind, changes, prefix = RECIPES[recipe]
    torch.manual_seed(0)
    decoder = InjectedDecoder(
        tiny(family), settings_of(kind, **changes), prefix, torch.float32, torch.device("cpu")
    )
    for projection in filter(None, [decoder.memory, decoder.embedding_offset]):
        torch.nn.init.normal_(projection.weight, std=0.2)
    for weight in decoder.steering.parameters() if decoder.steering else ():
        torch.nn.init.normal_(weight, std=0.1)
    if decoder.output_bias is not None:
        decoder.output_bias.data[
            decoder.end_token
        ] = -5  # or tied embeddings would repeat the opening newline
    decoder.folder = tiny(family).folder()
    return decoder.eval().requires_grad_(False)


@pytest.fixture
def latents():
    return torch.randn(len(SENTENCES), 16, generator=torch.Generator().manual_seed(1))


def reference_attention(module, query, key, value, mask, *, slots, prefix, hidden, **_):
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
            output[0, position, head] = (keys @ query[0, head, position] / size**0.5).softmax(0) @ values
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

    layer.register_forward_pre_hook(before)
    layer.register_forward_hook(lambda _, __, output: output + added.pop())


def reference_logits(decoder, latent, tokens):
    """A second copy of the stock model reads the prefix and one sentence whole."""
    model = AutoModelForCausalLM.from_pretrained(decoder.folder, attn_implementation="reference")
    model.resize_token_embeddings(decoder.model.config.vocab_size, mean_resizing=False)
    model.load_state_dict(decoder.model.state_dict())
    prefix = len(decoder.prefix_tokens)
    embeddings = model.get_input_embeddings()(torch.tensor([decoder.prefix_tokens + tokens])).detach()
    if decoder.embedding_offset is not None:
        embeddings += decoder.embedding_offset.weight @ latent
    slots = (decoder.memory.weight @ latent).reshape(decoder.memory_shape)
    slots = dict(zip(decoder.upper_layers, slots, strict=True))
    if decoder.steering:
        steer(stock_layers(model.base_model)[-1], decoder.steering, latent, prefix)
    positions = 1 + torch.arange(embeddings.shape[1])[None]
    output = model(
        inputs_embeds=embeddings,
        position_ids=positions,
        slots=slots,
        prefix=prefix,
        hidden=int(bool(prefix) and not decoder.steering),
        use_cache=False,
    )
    return output.logits[0, prefix:].detach() + (0 if decoder.output_bias is None else decoder.output_bias)


def test_injection_equals_reference_attention(decoder, latents):
    inputs = [[decoder.start_token, *tokens] for tokens in decoder.tokenize(SENTENCES)]
    expected = torch.cat([reference_logits(decoder, *each) for each in zip(latents, inputs, strict=True)])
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
        assert search(decoder, latents, 6) == [search(decoder, latent[None], 6)[0] for latent in latents]


def test_loss_counts_each_token_and_the_end_but_no_padding(decoder, latents):
    targets = decoder.tokenize(SENTENCES)
    logits = reference_logits(decoder, latents[2], [decoder.start_token, *targets[2]])
    expected = torch.nn.functional.cross_entropy(
        logits, torch.tensor([*targets[2], decoder.end_token]), reduction="sum"
    )
    torch.testing.assert_close(decoder.sentence_losses(latents, targets)[2], expected, atol=1e-3, rtol=0)
