"""Entailment pairs, composed from patterns."""

import random

from annoplatform.kinds.samples.base import Sample, make_sample

_INSTRUCTIONS = """
    Read the **text**, and take it to be true. Answer **yes** if the **hypothesis** must then be
    true too. Answer **no** if it is false, or if the text leaves it open.

    | text | hypothesis | answer |
    |---|---|---|
    | The vet sold her van to a florist. | A florist bought a van. | **yes**: it is one sale |
    | The vet hopes to sell her van. | The vet sold her van. | **no**: a hope is not a deed |
    | The vet never owned a van. | The vet owned a van. | **no**: the text denies it |
"""
_ROLES = ("baker", "ferry pilot", "librarian", "beekeeper", "night porter", "surveyor", "tailor")
_DEEDS = (  # as in: to …, she …, it was …, and to what
    ("repair", "repaired", "repaired", "the harbour clock"),
    ("paint", "painted", "painted", "the school gate"),
    ("sell", "sold", "sold", "the old piano"),
    ("find", "found", "found", "the missing key"),
    ("move", "moved", "moved", "the stone bench"),
    ("hide", "hid", "hidden", "the spare ladder"),
    ("measure", "measured", "measured", "the mill pond"),
    ("draw", "drew", "drawn", "the new map"),
    ("open", "opened", "opened", "the cellar door"),
    ("weigh", "weighed", "weighed", "the prize pumpkin"),
)
_PATTERNS = (
    ("The {a} managed to {do} {it} before the storm.", "The {a} {did} {it}.", "yes"),
    ("The {a} promised to {do} {it} before the storm.", "The {a} {did} {it}.", "no"),
    ("On Friday {it} was {done} by the {a}.", "The {a} {did} {it}.", "yes"),
    ("The {a} watched while the {b} {did} {it} alone.", "The {a} {did} {it}.", "no"),
    ("The {a}, who {did} {it}, later met the {b}.", "Someone {did} {it}.", "yes"),
    ("The {a} forgot to {do} {it}, and went home.", "The {a} {did} {it}.", "no"),
    ("The {b} did not know that the {a} had {done} {it}.", "The {a} {did} {it}.", "yes"),
    ("The {b} doubts that the {a} has {done} {it}.", "The {a} {did} {it}.", "no"),
    ("Neither the {a} nor the {b} {did} {it}.", "The {b} did not {do} {it}.", "yes"),
    ("Either the {a} or the {b} {did} {it}.", "The {b} {did} {it}.", "no"),
    ("After the {a} {did} {it}, the {b} left town.", "The {b} left town.", "yes"),
    ("If the {a} {did} {it}, the {b} will be pleased.", "The {b} will be pleased.", "no"),
    ("The {a} refused to {do} {it}, so the {b} did.", "The {b} {did} {it}.", "yes"),
    ("The {a} nearly {did} {it} last spring.", "The {a} {did} {it} last spring.", "no"),
    ("The {b} was asleep when the {a} {did} {it}.", "The {b} saw the {a} {do} {it}.", "no"),
)


def entailment() -> Sample:
    rng = random.Random(1)
    examples = []
    for text, hypothesis, answer in _PATTERNS:
        for do, did, done, it in _DEEDS:
            a, b = rng.sample(_ROLES, 2)
            words = {"a": a, "b": b, "do": do, "did": did, "done": done, "it": it}
            row = {"text": text.format(**words), "hypothesis": hypothesis.format(**words)}
            examples.append((row, answer))
    rng.shuffle(examples)
    return make_sample(
        "choice",
        "Entailment pairs",
        "Does the hypothesis follow from the text?",
        _INSTRUCTIONS,
        {"choices": ["yes", "no"]},
        examples,
    )
