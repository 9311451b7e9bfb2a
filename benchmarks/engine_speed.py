"""The engine's speed beside crowd-kit and JAGS, in CPU seconds on one thread.

python benchmarks/engine_speed.py DATA [em] [auto] [gibbs] [scaling]

DATA holds `rte/` and `categorical/`. With no part named, all four run.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import multiprocessing
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from annoplatform.engine import Labels, fit, simulate
from annoplatform.engine.diagnostics import effective_sample_size

Row = tuple[str, str, str, float]  # the case, ours, the peer's, and the ratio

CHAINS, WARM_UP, DRAWS = 4, 100, 1000

# With Dirichlet rows JAGS picks its conjugate samplers.
JAGS_MODEL = """model {
  prevalence ~ dunif(0, 1)
  shares <- c(1 - prevalence, prevalence)
  for (k in 1:2) {
    pool[k] ~ dunif(0, 1)
    scale[k] ~ dpar(1.5, 1) T(, 100)
    counts[k, k] <- pool[k] * scale[k]
    counts[k, 3 - k] <- (1 - pool[k]) * scale[k]
    for (w in 1:workers) { confusion[w, k, 1:2] ~ ddirch(counts[k, ]) }
  }
  for (i in 1:items) { class[i] ~ dcat(shares) }
  for (n in 1:labels) { label[n] ~ dcat(confusion[worker[n], class[item[n]], ]) }
}"""


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def simulated_frame(n_labels: int, classes: int) -> pd.DataFrame:
    labels = simulate(n_labels // 5, n_labels // 1000, 5, classes=classes).labels
    columns = {"task": labels.item_index, "worker": labels.worker_index}
    return pd.DataFrame(columns | {"label": labels.label_index}, dtype=np.int64)


def encode_and_fit(frame: pd.DataFrame, model: str, **options: Any) -> None:
    fit(Labels.from_arrays(frame["task"], frame["worker"], frame["label"]), model, **options)


def em(data: Path) -> Iterator[Row]:
    from crowdkit.aggregation import DawidSkene

    for classes in (2, 5):
        frame = simulated_frame(1_000_000, classes)
        ours = cpu_seconds(partial(encode_and_fit, frame, "dawid-skene", max_iter=20, tol=0), 3)
        peer = cpu_seconds(partial(DawidSkene(n_iter=20, tol=-np.inf).fit, frame))
        case = f"20 EM iterations on 1,000,000 labels, {classes} classes"
        yield case, f"{ours:.3f} s", f"crowd-kit {peer:.2f} s", peer / ours


def auto(data: Path) -> Iterator[Row]:
    from crowdkit.aggregation import DawidSkene

    paths = sorted(data.glob("categorical/*/labels.csv"))
    frames = [pd.read_csv(path).rename(columns={"item": "task"}) for path in paths]
    ours = sum(cpu_seconds(partial(encode_and_fit, frame, "auto")) for frame in frames)
    peer = sum(cpu_seconds(partial(DawidSkene(n_iter=100).fit, frame)) for frame in frames)
    yield f"`auto` on {len(frames)} sets", f"{ours:.2f} s", f"crowd-kit {peer:.2f} s", peer / ours


def gibbs(data: Path) -> Iterator[Row]:
    if not shutil.which("jags"):
        print("Skipped Gibbs: jags is not installed.")
        return
    labels = Labels.from_frame(pd.read_csv(data / "rte" / "labels.csv"))
    start = time.process_time()
    draws = fit(labels, "hierarchical", chains=CHAINS, draws=DRAWS).draws
    ours = min(draws.ess.values()) / (time.process_time() - start)
    with tempfile.TemporaryDirectory() as folder:
        peer = jags_rate(labels, Path(folder))
    case = "Gibbs on RTE: effective samples a second, slowest parameter"
    yield case, f"{ours:.0f}", f"JAGS {peer:.1f}", ours / peer


def jags_rate(labels: Labels, folder: Path) -> float:
    """The same model, chains, warm-up and draws; started from the majority vote."""
    vote = fit(labels, "vote").posterior.argmax(axis=1) + 1
    sizes = {"items": len(labels.items), "workers": len(labels.workers), "labels": len(labels)}
    columns = {"item": labels.item_index + 1, "worker": labels.worker_index + 1}
    (folder / "model.bug").write_text(JAGS_MODEL)
    (folder / "data.R").write_text(as_r(sizes | columns | {"label": labels.label_index + 1}))
    script = ['model in "model.bug"', 'data in "data.R"', f"compile, nchains({CHAINS})"]
    for chain in range(1, CHAINS + 1):
        start = as_r({"class": vote, "pool": [0.8, 0.8], "scale": [8, 8], ".RNG.seed": chain})
        (folder / f"{chain}.R").write_text(start + '".RNG.name" <- "base::Mersenne-Twister"\n')
        script.append(f'parameters in "{chain}.R", chain({chain})')
    script += ["initialize", f"adapt {WARM_UP}", "monitor prevalence", "monitor pool"]
    script += ["monitor scale", f"update {DRAWS}", "coda *", "exit\n"]
    (folder / "run.jags").write_text("\n".join(script))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["jags", "run.jags"], cwd=folder, check=True, capture_output=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    chains = [np.loadtxt(path)[:, 1].reshape(-1, DRAWS) for path in folder.glob("CODAchain*")]
    return min(map(effective_sample_size, np.stack(chains, axis=1))) / seconds


def as_r(values: dict[str, Any]) -> str:
    lines = (f'"{k}" <- c({", ".join(map(str, np.ravel(v)))})\n' for k, v in values.items())
    return "".join(lines)


def cost(model: str, n_labels: int) -> tuple[float, float]:
    """CPU seconds, and the process's peak memory in GB, the input included."""
    frame = simulated_frame(n_labels, 2)
    options = {"max_iter": 20, "tol": 0} if model == "dawid-skene" else {}
    seconds = cpu_seconds(partial(encode_and_fit, frame, model, **options))
    status = Path("/proc/self/status").read_text()  # getrusage would count the parent's peak
    return seconds, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def scaling(data: Path) -> Iterator[Row]:
    for model in ("dawid-skene", "auto"):
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            small, large = (pool.apply(cost, (model, size)) for size in (1_000_000, 10_000_000))
        for what, unit, few, many in zip(
            ("time", "memory"), ("s", "GB"), small, large, strict=True
        ):
            case = f"`{model}` on 10,000,000 labels: {what}"
            yield case, f"{many:.2f} {unit}", f"on 1,000,000: {few:.2f} {unit}", many / few


def main() -> None:
    parts = {part.__name__: part for part in (em, auto, gibbs, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    print("| | ours | beside | ratio |\n|---|---|---|---|")
    for name in options.parts:
        for case, ours, peer, ratio in parts[name](options.data):
            print(f"| {case} | {ours} | {peer} | {ratio:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
