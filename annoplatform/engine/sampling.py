"""Run the Gibbs sampler's chains until they agree, and summarise them.

Items and workers are kept as running sums, so memory does not grow with the number of draws.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from annoplatform.engine import diagnostics, rating, summaries
from annoplatform.engine.arrays import Floats, normalize
from annoplatform.engine.gibbs import Sampler, State
from annoplatform.engine.labels import Labels
from annoplatform.engine.pool import Pool, assumed_pool
from annoplatform.engine.problem import Problem
from annoplatform.engine.results import Draws, Fit, WorkerEstimates
from annoplatform.errors import InputError

MAX_R_HAT = 1.05  # above this, a fit says that it has not converged
MIN_ESS = 100
_AIM_R_HAT, _AIM_ESS = 1.02, 400  # sampling goes on until here, if it can afford to

_WARM_UP = 100
_FEWEST_DRAWS, _MOST_DRAWS = 250, 8000
_WORK_LIMIT = 1e9  # draws × the numbers that one sweep touches
# A sweep draws every cell of every worker's matrix, however few the labels are. Past so many cells,
# or one a label, a model samples only when told to, and then in shorter chains.
_SAMPLED_CELLS = 150_000
_FEWEST_SWEEPS = 10
_HOW_TO_INSIST = "To sample in full, set the option draws of a model that samples, say to 250."
_KEPT_DRAWS, _KEPT_NUMBERS = 250, 20_000_000  # limits on the confusion matrices that are kept


@dataclass
class _Record:
    """What is kept of the sweeps so far."""

    most_kept: int
    small: list[tuple[Floats, Floats, Floats]] = field(default_factory=list)
    confusions: list[Floats] = field(default_factory=list)
    thinning: int = 1
    sums: dict[str, Floats] = field(default_factory=dict)
    extra_traces: dict[str, list[Floats]] = field(default_factory=dict)

    def add(self, state: State) -> None:
        if len(self.small) % self.thinning == 0:
            self.confusions.append(state.confusion.astype(np.float32))
            if len(self.confusions) > self.most_kept:
                self.confusions, self.thinning = self.confusions[::2], self.thinning * 2
        self.small.append((state.prevalence, *state.pool))
        recall = np.einsum("ckkw->ckw", state.confusion)
        accuracy = np.einsum("ck,ckw->cw", state.prevalence, recall)
        values = {
            "posterior": state.posterior,
            "confusion": state.confusion,
            "recall²": recall**2,
            "accuracy": accuracy,
            "accuracy²": accuracy**2,
            "chance": recall.sum(axis=1) <= summaries.spammer_ceiling(recall.shape[1]),
        } | state.extra
        if not self.sums:
            self.sums = {name: np.zeros(value.shape) for name, value in values.items()}
        for name, value in values.items():
            self.sums[name] += value
        for name, value in state.extra.items():
            if value.ndim == 1:
                self.extra_traces.setdefault(name, []).append(value)

    def mean(self, name: str) -> Floats:
        return self.sums[name].mean(axis=0) / len(self.small)


def _affordable_share(labels: Labels) -> float:
    """How much of the shortest proper run the size of the matrices allows."""
    cells = len(labels.workers) * len(labels.classes) ** 2
    return min(max(_SAMPLED_CELLS, len(labels)) / cells, 1)


def too_slow(problem: Problem, draws: int | None) -> tuple[str, ...]:
    """A warning, if the fast fit is to stand in for sampling that nobody asked for."""
    if problem.sample is not None or draws is not None or _affordable_share(problem.labels) == 1:
        return ()
    return (f"{_too_large(problem.labels)}, so this is the fast fit. {_HOW_TO_INSIST}",)


def _too_large(labels: Labels) -> str:
    workers = np.count_nonzero(labels.per_worker)
    return f"Sampling is slow with {len(labels.classes):,} classes and {workers:,} workers"


def run_chains(
    problem: Problem, sampler: Sampler, start: Floats, chains: int, draws: int | None
) -> tuple[Fit, Draws, dict[str, Floats]]:
    """Sample from near the posterior `start` (items, classes).

    draws: for each chain; by default, doubled until the chains agree or the work is too great.
    Returns the fit, its draws, and the mean of each of the states' `extra`.
    """
    for name, value, least in (("chains", chains, 1), ("draws", draws, 8)):
        if value is not None and value < least:
            raise InputError(f"{name} must be at least {least}, not {value}.", field=name)
    rng = np.random.default_rng(problem.seed)
    share = 1 if draws else _affordable_share(problem.labels)
    sweeps, fewest = (max(int(share * n), _FEWEST_SWEEPS) for n in (_WARM_UP, _FEWEST_DRAWS))
    state, stride = _warm_up(sampler, start, chains, sweeps, rng)
    most = draws or (fewest if share < 1 else _affordable_draws(problem.labels, chains))
    record = _Record(int(np.clip(_KEPT_NUMBERS // state.confusion.size, 2, _KEPT_DRAWS)))
    target = draws or fewest
    while True:
        while len(record.small) < target:
            state = sampler.step(state, stride, rng)
            record.add(state)
            problem.report(len(record.small), most)
        traces = _traces(problem.labels, *_stacked(record))
        traces |= {name: np.stack(trace, axis=1) for name, trace in record.extra_traces.items()}
        r_hat = {name: diagnostics.r_hat(trace) for name, trace in traces.items()}
        ess = {name: diagnostics.effective_sample_size(trace) for name, trace in traces.items()}
        if target >= most or (max(r_hat.values()) <= _AIM_R_HAT and min(ess.values()) >= _AIM_ESS):
            break
        target = min(2 * target, most)
    confusion = np.stack(record.confusions, axis=1)[..., np.argsort(sampler.order)]
    kept = Draws(
        *_stacked(record), np.moveaxis(confusion, -1, 2), record.thinning, traces, r_hat, ess
    )
    means = {name: record.mean(name) for name in state.extra}
    result = _summarise(problem, sampler, record, kept)
    if share < 1:
        note = f"{_too_large(problem.labels)}, so each chain has {most} draws. {_HOW_TO_INSIST}"
        result = replace(result, warnings=(note, *result.warnings))
    return result, kept, means


def _warm_up(
    sampler: Sampler, start: Floats, chains: int, sweeps: int, rng: np.random.Generator
) -> tuple[State, Floats]:
    """Start the chains apart, or their agreement would prove nothing, and tune the stride."""
    n_classes = start.shape[1]
    blur = np.linspace(0, 0.2, chains)[:, None, None]
    near = start[sampler.informed].T
    posterior = ((1 - blur) * near + blur * near.mean(axis=1, keepdims=True)).astype(np.float32)
    mean = np.tile(assumed_pool(n_classes).mean, (chains, 1, 1))
    pool, stride = Pool(mean, rng.uniform(2, 30, (chains, n_classes))), np.full(n_classes, 0.5)
    state = State(posterior, np.empty(0), np.empty(0), pool, np.empty(0))
    for sweep in range(sweeps):
        state = sampler.step(state, stride, rng)
        change = (state.accepted.mean(axis=0) - 0.3) * 3 / np.sqrt(sweep + 4)
        stride = np.minimum(stride * np.exp(change), 2.0)
    return state, stride


def _affordable_draws(labels: Labels, chains: int) -> int:
    n_classes = len(labels.classes)
    work = chains * n_classes * (len(labels) + 20 * n_classes * len(labels.workers))
    return int(np.clip(_WORK_LIMIT // work, _FEWEST_DRAWS, _MOST_DRAWS))


def _stacked(record: _Record) -> tuple[Floats, Floats, Floats]:
    prevalence, mean, scale = (np.stack(part, axis=1) for part in zip(*record.small, strict=True))
    return prevalence, mean, scale


def _traces(labels: Labels, prevalence: Floats, mean: Floats, scale: Floats) -> dict[str, Floats]:
    if rates := summaries.rate_classes(labels):
        traces = {"prevalence": prevalence[..., rates["sensitivity"]]}
    else:
        traces = {f"prevalence of {c}": prevalence[..., k] for k, c in enumerate(labels.classes)}
        rates = {f"accuracy on {name}": row for row, name in enumerate(labels.classes)}
    for name, row in rates.items():
        traces |= {f"pool {name}": mean[..., row, row], f"scale of {name}": scale[..., row]}
    return traces


def _summarise(problem: Problem, sampler: Sampler, record: _Record, draws: Draws) -> Fit:
    labels = problem.labels
    workers = _worker_estimates(labels, sampler, record)
    prevalence = summaries.draws_interval(np.concatenate(draws.prevalence))
    posterior = np.tile(prevalence.mean, (len(labels.items), 1))
    posterior[sampler.informed] = normalize(record.mean("posterior").T)
    rates = {"accuracy": np.einsum("cdk,cdkk->cd", draws.prevalence, draws.pool_mean)}
    rates |= {n: draws.pool_mean[..., k, k] for n, k in summaries.rate_classes(labels).items()}
    worst, fewest = max(draws.r_hat.values()), min(draws.ess.values())
    converged = worst <= MAX_R_HAT and fewest >= MIN_ESS
    warning = (
        f"The chains have not converged (R-hat up to {worst:.2f}, effective sample size down to "
        f"{fewest:.0f}), so the intervals are rough."
    )
    result = summaries.categorical_fit(
        problem,
        posterior,
        workers.confusion,  # as `workers` is given, only the counts' shares matter
        workers=workers,
        prevalence=prevalence,
        pool={name: summaries.summarise(rate) for name, rate in rates.items()},
        draws=draws,
        converged=converged,
        warnings=() if converged else (warning,),
    )
    thin = rating.few_labels_a_row(labels, prevalence.mean)
    return summaries.rated_by_knowledge(problem, result) if thin else result


def _worker_estimates(labels: Labels, sampler: Sampler, record: _Record) -> WorkerEstimates:
    place = np.argsort(sampler.order)
    names = "confusion", "recall²", "accuracy", "accuracy²", "chance"
    mean = {name: record.mean(name)[..., place] for name in names}
    recall = np.einsum("kkw->kw", mean["confusion"])
    rates = {
        name: summaries.share_interval(recall[row], mean["recall²"][row] - recall[row] ** 2)
        for name, row in summaries.rate_classes(labels).items()
    }
    variance = mean["accuracy²"] - mean["accuracy"] ** 2
    return WorkerEstimates(
        ids=labels.workers,
        n_labels=labels.per_worker,
        accuracy=summaries.share_interval(mean["accuracy"], variance),
        p_spammer=mean["chance"],
        confusion=np.moveaxis(mean["confusion"], -1, 0),
        **rates,
    )
