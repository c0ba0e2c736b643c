"""The sentences that precede every sentence. A model's folder holds them, so they are never a user's."""

import math
from collections import Counter
from itertools import cycle, islice

SAMPLE = 2000
STOCK_SENTENCES = (
    "a small device that is used to measure the flow of water",
    "the act of moving something from one place to another",
    "a plant is a kind of living thing that needs light",
    "the food was good and the staff were very friendly .",
    "i do n't think that we will go back there again .",
    "the company said on monday that its sales rose last year .",
    "a man in a blue shirt is walking down the street",
    "how do i change the address on my account?",
    "The town lies on the river and has a population of 4,200.",
    "I really like it, but it was not as good as I expected.",
    "The results show that the method is effective in most cases.",
    "The government said on Monday that it would review the plan.",
    "She opened the door and looked at him for a moment.",
    "Please check your settings and try again later.",
    "What is the best way to get there from the station?",
    "Die Stadt liegt an einem Fluss und ist nicht sehr groß.",
    "La ville se trouve sur une rivière et n'est pas très grande.",
    "La ciudad está junto a un río y no es muy grande.",
    "La città si trova su un fiume e non è molto grande.",
    "A cidade fica perto de um rio e não é muito grande.",
    "De stad ligt aan een rivier en is niet erg groot.",
    "Город стоит на реке, и он не очень большой.",
    "这个城市在河边，不是很大。",
    "この町は川のそばにあり、あまり大きくありません。",
)


def choose_prefix(sentences: list[str], count: int, published: bool) -> list[str]:
    """From a published corpus itself. For any other, the stock sentences that are most like it."""
    if published:
        # Of middling length: every step attends to the prefix, so one long sentence would slow them all.
        candidates = sorted(sentences[: 10 * count], key=len)
        start = max((len(candidates) - count) // 2, 0)
        return candidates[start : start + count]
    counts = Counter(piece for text in sentences[:SAMPLE] for piece in set(_pieces(text)))

    def likeness(text: str) -> float:
        """How a sentence begins and ends counts as much as all its letters."""
        opening, ending, *inner = (math.log1p(counts[piece]) for piece in _pieces(text))
        return (opening + ending) / 2 + sum(inner) / len(inner)

    return list(islice(cycle(sorted(STOCK_SENTENCES, key=likeness, reverse=True)), count))


def _pieces(text: str) -> list[str]:
    ending = "".join("a" if character.isalnum() else character for character in text[-2:])
    return [f"begins {text[:1].isupper()}", f"ends {ending}", *(text[at : at + 3] for at in range(len(text)))]
