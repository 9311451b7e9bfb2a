"""Accuracy against cost: the live adaptive policy replayed on five public label sets.

python benchmarks/replay.py DATA [--seeds N] [--svg FILE]
"""

import argparse
from pathlib import Path

import numpy as np

from annoplatform.engine import Labels, fit
from annoplatform.engine.encoding import locate
from annoplatform.engine.policies import replay
from annoplatform.formats import load_labels, read_known

SETS = ("rte", "dog", "bluebird", "weather-amt", "zencrowd-all")
BUDGETS = (2, 3, 4, 5, 7)
VOTES = (1, 2, 3, 4, 5, 7, 9)
STYLES = {
    "Fixed number, majority vote": ("#6b7280", "2 4"),
    "Adaptive, random workers": ("#2563eb", "7 4"),
    "Adaptive, routed": ("#c2410c", "none"),
}
Curves = dict[str, dict[int, float]]


def load(folder: Path) -> tuple[Labels, dict[str, str]]:
    loaded = load_labels(folder / "labels.csv")
    labels = Labels.from_arrays(loaded.items, loaded.workers, loaded.values)
    return labels, read_known(folder / "truth.csv", classes=labels.classes).labels


def vote(labels: Labels, truth: dict[str, str], size: int, seed: int) -> float:
    """Majority vote on `size` random labels an item. A tie earns its share."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels.item_index))
    turn = np.arange(len(labels)) - np.searchsorted(*[labels.item_index[order]] * 2)
    shares = fit(labels.select(order[turn < size]), "vote").posterior[locate(labels.items, truth)]
    best = np.isclose(shares, shares.max(axis=1, keepdims=True))
    true = [labels.classes.index(label) for label in truth.values()]
    return float(np.mean(best[np.arange(len(true)), true] / best.sum(axis=1)))


def measure(data: Path, seeds: int) -> Curves:
    sets = [load(data / "categorical" / name) for name in SETS]
    runs = [(labels, truth, seed) for labels, truth in sets for seed in range(seeds)]

    def adaptive(budget: int, route: bool) -> float:
        found = [replay(*run, budget, route=route, seed=seed).accuracy for *run, seed in runs]
        by_seed = np.reshape(found, (len(sets), seeds)).mean(axis=0)
        print(f"Budget {budget}, route {route}: seeds differ by {by_seed.std():.3f} (sd).")
        return float(by_seed.mean())

    curves = (
        {n: float(np.mean([vote(*run, n, seed) for *run, seed in runs])) for n in VOTES},
        {n: adaptive(n, route=False) for n in BUDGETS},
        {n: adaptive(n, route=True) for n in BUDGETS},
    )
    return dict(zip(STYLES, curves, strict=True))


def draw(curves: Curves) -> str:
    def at(labels: float, accuracy: float) -> tuple[float, float]:
        return round(70 + (labels - 1) * 65, 1), round(290 - (accuracy - 0.68) * 1350, 1)

    def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'

    parts = [text(330, 335, "Labels an item"), text(10, 16, "Accuracy", "start")]
    parts += [text(at(n, 0)[0], 310, n) for n in range(1, 10)]
    for level in (0.7, 0.75, 0.8, 0.85):
        y = at(1, level)[1]
        parts += [f'<path d="M55 {y}H605" stroke="#e5e7eb"/>', text(30, y + 4, f"{level:.2f}")]
    for row, (name, points) in enumerate(curves.items()):
        colour, dashes = STYLES[name]
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        spots, y = [at(*point) for point in points.items()], 245 - 20 * row
        parts.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in spots)}" {stroke}/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in spots]
        parts += [f'<path d="M370 {y}h32" {stroke}/>', text(410, y + 4, name, "start")]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 620 345" width="620" '
        'font-family="sans-serif" font-size="13" fill="#1f2937">\n'
        "<title>Accuracy against labels an item</title>\n"
        '<rect width="620" height="345" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds categorical/")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--svg", type=Path)
    arguments = parser.parse_args()
    curves = measure(arguments.data, arguments.seeds)
    print("| labels an item |", " | ".join(map(str, VOTES)), "|")
    print("|---" * (len(VOTES) + 1) + "|")
    for name, points in curves.items():
        cells = (f"{points[n]:.3f}" if n in points else "" for n in VOTES)
        print(f"| {name} |", " | ".join(cells), "|")
    if arguments.svg:
        arguments.svg.write_text(draw(curves))


if __name__ == "__main__":
    main()
