"""How soon simulated spammers are stopped, and how often able workers are.

python -m benchmarks.spammers [--seeds N]
"""

import argparse

import numpy as np

from annoplatform.engine.arrays import Floats
from tests.engine.policies.crowds import crowd_with_spammers, labels_until_stopped

# name: the crowd, and the project
CASES = {
    "Yes/no, 5 labels an item": ({}, {}),
    "Yes/no, 3 labels, gold": ({}, {"per_item": 3, "gold": 0.1}),
    "Yes/no, 3 labels": ({}, {"per_item": 3}),
    "Yes/no, 5 labels, all at exactly 0.8": ({"high": 0.8}, {}),
    "Five classes, 3 labels": ({"classes": 5}, {"per_item": 3}),
    "2% class, 5 labels, gold": ({}, {"prevalence": [0.98, 0.02], "gold": 0.1}),
}


def summarise(stops: Floats) -> str:
    median = np.quantile(stops, 0.5, method="higher")
    return f"{f'{median:.0f}' if np.isfinite(median) else 'over 100'} | {np.mean(stops <= 60):.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=60)
    seeds = range(parser.parse_args().seeds)
    print("| task | coin: median | within 60 | constant: median | within 60 | able, stopped |")
    print("|---" * 6 + "|")
    for name, (crowd, project) in CASES.items():
        stops = np.array(
            [
                labels_until_stopped(crowd_with_spammers(s, **crowd), seed=s, **project)
                for s in seeds
            ]
        )
        wrongly = np.isfinite(stops[:, 4:]).mean()
        print(
            f"| {name} | {summarise(stops[:, :2])} | {summarise(stops[:, 2:4])} | {wrongly:.1%} |"
        )


if __name__ == "__main__":
    main()
