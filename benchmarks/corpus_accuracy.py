"""Is a corpus as accurate as the model expects? Usage: corpus_accuracy.py DATA_FOLDER

The folder's `categorical/` holds a subfolder for each set, with labels.csv and truth.csv.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit

from annoplatform.engine import Labels, fit
from annoplatform.engine.derived import corpus_accuracy


def main(data: Path) -> None:
    print("| set | expected | 95% interval | against the truth | gap in log odds |")
    print("|---|---|---|---|---|")
    gaps, covered = [], 0
    for folder in sorted((data / "categorical").iterdir()):
        result = fit(Labels.from_frame(pd.read_csv(folder / "labels.csv", dtype=str)))
        truth = pd.read_csv(folder / "truth.csv", dtype=str).set_index("item")["label"]
        real = (pd.Series(result.label, result.items).reindex(truth.index) == truth).mean()
        mean, low, high = corpus_accuracy(result)
        gaps.append(logit(real) - logit(mean))
        covered += low <= real <= high
        interval = f"{low:.3f} to {high:.3f}"
        print(f"| {folder.name} | {mean:.3f} | {interval} | {real:.3f} | {gaps[-1]:+.2f} |")
    size = np.sqrt(np.mean(np.square(gaps)))
    print(f"\nThe interval covers {covered} of {len(gaps)}; root mean square gap {size:.2f}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
