import re
from pathlib import Path

import numpy as np

from annoplatform.engine import fit, simulate
from annoplatform.formats import write_table

PAGE = Path(__file__).parents[2] / "docs" / "dashboards.md"


def test_the_manuals_example_learns_from_soft_labels(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    crowd = simulate(400, 12, 3, seed=0)
    result = fit(crowd.labels, "dawid-skene")
    monkeypatch.chdir(tmp_path)
    write_table(
        "items.csv",
        ["item", "label", *(f"p_{name}" for name in result.classes)],
        zip(result.items, result.label, *result.posterior.T, strict=True),
    )
    texts = [
        " ".join(f"word{n}" for n in rng.integers(0, 30, 8) + 15 * true) for true in crowd.truth
    ]
    write_table(
        "texts.csv",
        ["item", "text", "author"],
        zip(result.items, texts, rng.integers(0, 40, 400), strict=True),
    )
    (example,) = re.findall(r"## Training data.*?```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    assert 0 < names["weights"].min() < 0.5
    assert names["scores"].expected_accuracy > names["test"].soft_labels.mean(axis=0).max() + 0.05
