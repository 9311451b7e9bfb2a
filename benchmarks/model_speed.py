"""The specialised models' CPU time: at ten times the size, and beside crowd-kit's nearest method.

python benchmarks/model_speed.py DATA [--labels N] [--no-peers]

The first table is of 20 iterations on simulated crowds. In the second, both sides start from a
data frame and run with their defaults.
"""

import argparse
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import class_data
import pandas as pd
import scale_rows
from scale_rows import Thunk

from annoplatform.engine import Labels, fit


def seconds(thunk: Thunk, budget: float = 1.0) -> float:
    """The best of as many runs as start within the budget."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 5:
        start = time.process_time()
        thunk()
        times.append(time.process_time() - start)
    return min(times)


def simulated_fit(model: str, n_labels: int) -> Thunk:
    simulate = class_data.CROWDS[model]
    case = simulate(n_labels * 100 // len(simulate(100).labels))
    return partial(fit, case.labels, model, sample=False, max_iter=20, tol=0, **case.options)


def peer_cases(data: Path) -> Iterator[tuple[str, str, Thunk, str, Thunk]]:
    from crowdkit.aggregation import GLAD, MACE

    frame = pd.read_csv(data / "rte" / "labels.csv").rename(columns={"item": "task"})

    def ours(model: str, **options: bool) -> None:
        fit(Labels.from_frame(frame), model, **options)

    mace, glad = (lambda: MACE().fit_predict(frame)), (lambda: GLAD().fit_predict(frame))
    yield "spam-mixture", "rte, fast fit", partial(ours, "spam-mixture", sample=False), "MACE", mace
    yield "spam-mixture", "rte, Gibbs", partial(ours, "spam-mixture"), "MACE", mace
    yield "item-response", "rte", partial(ours, "item-response"), "GLAD", glad
    yield "easy-items", "rte, fast fit", partial(ours, "easy-items", sample=False), "GLAD", glad
    yield from scale_rows.peer_cases(data)


def print_scaling(n_labels: int) -> None:
    cases = {model: partial(simulated_fit, model) for model in class_data.CROWDS}
    print(f"| model | {n_labels:,} labels | {10 * n_labels:,} labels | ratio |\n|---|--:|--:|--:|")
    for model, prepare in (cases | scale_rows.scaling_cases()).items():
        prepare(n_labels // 10)()  # imports
        small, large = (seconds(prepare(size)) for size in (n_labels, 10 * n_labels))
        print(f"| `{model}` | {small:.3f} s | {large:.2f} s | {large / small:.1f} |", flush=True)


def print_peers(data: Path) -> None:
    print(
        "| model | data | time | crowd-kit | its time | times faster |\n|---|---|--:|---|--:|--:|"
    )
    measured: dict[Thunk, float] = {}
    for model, where, ours, peer, theirs in peer_cases(data):
        if theirs not in measured:
            measured[theirs] = seconds(theirs)
        own, other = seconds(ours), measured[theirs]
        cells = f"`{model}`", where, f"{own:.3f} s", peer, f"{other:.1f} s", f"{other / own:.0f}"
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--labels", type=int, default=50_000, help="the smaller size")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    print_scaling(arguments.labels)
    if not arguments.no_peers:
        print()
        print_peers(arguments.data)


if __name__ == "__main__":
    main()
