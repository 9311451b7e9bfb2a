"""Words to stem, and stories to end."""

import random

from annoplatform.kinds.samples.base import Sample, make_sample

_STEMS = (
    "walked:walk, kindness:kind, unlock:lock, teapot:tea pot, river:river, xqzt:, running:run, "
    "happily:happy, rewrite:write, moonlight:moon light, cities:city, garden:garden, "
    "hopeful:hope, ffgh:, baker:bake, doorbell:door bell, window:window, taller:tall, "
    "dislike:like, boxes:box, raincoat:rain coat, carpet:carpet, slowly:slow, zzkp:, "
    "movement:move, stopped:stop, footpath:foot path, uncle:uncle, childhood:child, "
    "misread:read, sunflower:sun flower, butter:butter, leaves:leaf, painless:pain, "
    "qwrtp:, bookshelf:book shelf, string:string, drinkable:drink, friendship:friend, corner:corner"
)
_STORIES = (  # the opening, a right ending, a wrong ending
    (
        "A gardener watered her beans all summer.",
        "She picked a full basket.",
        "The beans ate her hat.",
    ),
    ("The boy saved his coins for a kite.", "At last he bought it.", "He had always hated kites."),
    ("The baker left the loaves in too long.", "They came out black.", "They were raw and cold."),
    ("A hiker saw dark clouds ahead.", "She put on her raincoat.", "She reached for sun cream."),
    ("The dog heard its lead rattle.", "It ran to the door.", "It wrote a stern letter."),
    ("The pianist practised every night.", "The concert went well.", "She had never seen a piano."),
    ("The last bus had already gone.", "He walked home instead.", "He boarded it at once."),
    (
        "Snow fell on the village all night.",
        "The children built a snowman.",
        "Everyone swam outdoors.",
    ),
    ("The fisherman felt a sharp tug.", "He reeled in a trout.", "He was asleep at home."),
    (
        "Her phone showed one per cent.",
        "She looked for a charger.",
        "She watched three films on it.",
    ),
    ("The cat stared at the open cream.", "Soon the jug was empty.", "It put the lid back on."),
    ("He planted an acorn as a child.", "Now an oak stands there.", "It grew into a bicycle."),
)


def stems() -> Sample:
    instructions = """
        Change each word in **one** of these ways, or leave it.

        | do this | word | becomes |
        |---|---|---|
        | Remove one prefix or suffix, and mend the spelling | hopping | **hop** |
        | Split a compound with a space | lighthouse | **light house** |
        | Delete what is not a word | brgk | |
        | Leave a word that has no parts | table | **table** |
    """
    pairs = [pair.split(":") for pair in _STEMS.split(", ")]
    random.Random(5).shuffle(pairs)
    examples = [({"word": word}, stem) for word, stem in pairs]
    question = "Reduce each word to its stem."
    config = {"text_column": "word"}
    return make_sample("correction", "Word stems", question, instructions, config, examples)


def story_endings() -> Sample:
    instructions = """
        Write two endings in your own words, one sentence each. Other workers will try to tell
        which is which.

        > The girl let go of her balloon.

        - **Right ending**, which any reader would expect: *It drifted over the roofs.*
        - **Wrong ending**, on the same subject but making no sense: *It sank like a stone.*
    """
    examples = [
        ({"story": story}, {"right ending": right, "wrong ending": wrong})
        for story, right, wrong in _STORIES
    ]
    config = {"fields": ["right ending", "wrong ending"]}
    question = "Write a right and a wrong ending for the story."
    return make_sample("writing", "Story endings", question, instructions, config, examples)
