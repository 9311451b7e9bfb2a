"""Samples whose pictures and sounds are made by code."""

import io
import math
import random
import wave
from array import array
from itertools import product
from textwrap import fill

from PIL import Image, ImageDraw, ImageFont

from annoplatform.kinds.samples.base import Sample, make_sample

_COLOURS = ("#d1495b", "#00798c", "#edae49", "#30638e", "#6a994e", "#7b4b94")
_MESSAGES = (
    "Arrived safely and the sea is warm",
    "It has rained every day but we do not mind",
    "Please feed the hens until Sunday",
    "We climbed the tower and saw three counties",
    "The train was late and the tea was cold",
    "Bought you a hat at the market",
)
_TOWNS = ("Eastmere", "Port Sallow", "Dunwick")
_PITCHES = {"low": 262, "high": 784}  # hertz
_SAMPLE_RATE = 8000


def _png(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


def _draw_shapes(corners: list[int], seed: int) -> bytes:
    """Draw a shape with each number of corners; 0 is a circle."""
    rng = random.Random(seed)
    image = Image.new("RGB", (480, 480), "#f4f1ea")
    draw = ImageDraw.Draw(image)
    centres = rng.sample(list(product((130, 350), repeat=2)), len(corners))
    for count, centre in zip(corners, centres, strict=True):
        circle = (*centre, rng.randint(65, 105))
        draw.regular_polygon(circle, count or 90, rng.randrange(90), rng.choice(_COLOURS))
    return _png(image.reduce(2))


def triangles() -> Sample:
    rng = random.Random(6)
    pictures = {f"shapes-{n}.png": rng.choices((0, 0, 3, 4, 4, 6), k=3) for n in range(1, 55)}
    instructions = """
        Select every picture that has **at least one triangle**, of any colour or size.

        - A triangle beside two circles: **select it**.
        - Only squares, circles and hexagons: **leave it**.
    """
    return make_sample(
        "image-grid",
        "Find the triangles",
        "Select every picture with a triangle.",
        instructions,
        {"image_column": "image"},
        [({"image": name}, 3 in corners) for name, corners in pictures.items()],
        lambda: {name: _draw_shapes(c, seed) for seed, (name, c) in enumerate(pictures.items())},
    )


def _draw_postcard(fields: dict[str, str]) -> bytes:
    image = Image.new("RGB", (900, 560), "#f6eedb")
    draw = ImageDraw.Draw(image)
    large, small = ImageFont.load_default(42), ImageFont.load_default(24)
    draw.multiline_text((50, 130), fill(fields["message"], 18), "#27336b", large, spacing=22)
    draw.line((520, 50, 520, 510), "#a89a7c", 2)
    draw.rectangle((750, 40, 860, 170), _COLOURS[len(fields["message"]) % len(_COLOURS)])
    draw.ellipse((560, 60, 780, 280), outline="#4a4a4a", width=3)
    draw.text((670, 150), fields["place"], "#333333", small, anchor="mm")
    draw.text((670, 190), fields["date"], "#333333", small, anchor="mm")
    for height in (360, 420, 480):
        draw.line((560, height, 860, height), "#a89a7c", 2)
    return _png(image)


def postcards() -> Sample:
    rng = random.Random(7)
    cards = {
        f"postcard-{number}.png": {
            "message": message,
            "place": town,
            "date": f"{rng.randint(1, 28)} {rng.choice(('May', 'June'))} {rng.randint(1921, 1968)}",
        }
        for number, (town, message) in enumerate(product(_TOWNS, _MESSAGES), start=1)
    }
    instructions = """
        Type what is on the card, exactly as it is written. Leave a field empty if the card has
        nothing for it.

        | field | where | example |
        |---|---|---|
        | **message** | on the left, typed as one line | Home on Tuesday |
        | **place** | in the round postmark | Kettle Bridge |
        | **date** | under the place | 4 May 1931 |
    """
    return make_sample(
        "transcription",
        "Postcards",
        "Type the postcard's message, place and date.",
        instructions,
        {"media_column": "card", "fields": ["message", "place", "date"]},
        [({"card": name}, fields) for name, fields in cards.items()],
        lambda: {name: _draw_postcard(fields) for name, fields in cards.items()},
    )


def _play(tones: tuple[str, ...]) -> bytes:
    length = _SAMPLE_RATE * 2 // 5
    samples = array("h")
    for tone in tones:
        turn = 2 * math.pi * _PITCHES[tone] / _SAMPLE_RATE
        swell = (math.sin(math.pi * i / length) for i in range(length))
        samples.extend(
            int(9000 * loudness * math.sin(turn * i)) for i, loudness in enumerate(swell)
        )
    content = io.BytesIO()
    with wave.open(content, "wb") as recording:
        recording.setparams((1, 2, _SAMPLE_RATE, 0, "NONE", ""))
        recording.writeframes(samples.tobytes())
    return content.getvalue()


def tones() -> Sample:
    tunes = [tune for tune in product(_PITCHES, repeat=4) if len(set(tune)) == 2]
    random.Random(8).shuffle(tunes)
    clips = {f"tones-{number}.wav": tune for number, tune in enumerate(tunes, start=1)}
    instructions = """
        Each clip has four tones. Type **low** or **high** for each, with spaces between.

        For a deep tone and then three shrill ones, type *low high high high*.
    """
    return make_sample(
        "transcription",
        "High and low tones",
        "Type the tones that you hear.",
        instructions,
        {"media_column": "clip", "medium": "audio", "fields": ["tones"]},
        [({"clip": name}, " ".join(tune)) for name, tune in clips.items()],
        lambda: {name: _play(tune) for name, tune in clips.items()},
    )
