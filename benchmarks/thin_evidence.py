"""The accuracy of `auto` among many classes, where each worker gives few labels of each.

python -m benchmarks.thin_evidence
"""

from itertools import product

from annoplatform.engine import fit
from benchmarks.bad_crowd_data import mixed_crowd
from benchmarks.quality import score

# classes, workers, labels an item. The last two lie on either side of a million cells.
SHAPES = [*product((15, 30, 60), (40,), (2, 3, 5)), (60, 250, 2), (60, 300, 2)]
LABELS_A_WORKER = 30


def main() -> None:
    print("| classes | workers | labels an item | honest alone ", end="")
    print("| guessers: `vote` | `auto` | 60% constant: `vote` | `auto` |\n" + "|--:" * 8 + "|")
    for classes, workers, per_item in SHAPES:
        bad, items = workers // 5, LABELS_A_WORKER * workers // per_item
        cases = [
            mixed_crowd(1, classes, workers, bad, items, per_item=per_item, constant=constant)
            for constant in (0, 0.6)
        ]
        labels, truth = cases[0]
        fits = [fit(labels.select(labels.worker_index >= bad), "vote")]
        fits += [fit(case.labels, model) for case in cases for model in ("vote", "auto")]
        cells = " | ".join(f"{score(each.posterior, truth).accuracy:.3f}" for each in fits)
        print(f"| {classes} | {workers} | {per_item} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
