"""What a fit returns."""

from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from numpy.typing import NDArray

from annoplatform.engine.arrays import Floats, Ids, Ints
from annoplatform.engine.labels import Labels
from annoplatform.engine.parameters import Parameters

Value = TypeVar("Value", float, Floats)


class Interval(NamedTuple, Generic[Value]):
    """An estimate and its central 95% interval: three numbers, or three arrays."""

    mean: Value
    low: Value
    high: Value


@dataclass(frozen=True, eq=False)
class WorkerEstimates:
    """One entry for each worker. Sensitivity and specificity exist for two classes only."""

    ids: Ids
    n_labels: Ints
    accuracy: Interval[Floats]
    p_spammer: Floats  # Pr(no better than chance, or barely so)
    sensitivity: Interval[Floats] | None = None
    specificity: Interval[Floats] | None = None
    confusion: Floats | None = None  # (workers, true class, given label)


@dataclass(frozen=True, eq=False)
class ItemEstimates:
    """One entry for each item."""

    items: Ids
    classes: tuple[str, ...]
    posterior: Floats  # (items, classes); no columns for numbers and free text
    label: NDArray[Any]  # the best answer, as text
    confidence: Floats
    sd: Floats | None = None  # for numbers


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """Draws from the posterior, after warm-up. The first two axes are (chains, draws)."""

    prevalence: Floats  # (chains, draws, classes)
    pool_mean: Floats  # (chains, draws, true class, given label)
    pool_scale: Floats  # (chains, draws, true class)
    confusion: Floats  # (chains, thinned draws, workers, true class, given label)
    thinning: int  # `confusion[:, n]` belongs with `prevalence[:, n * thinning]`
    traces: dict[str, Floats]  # name -> (chains, draws), for the parameters that are checked
    r_hat: dict[str, float]  # by the names of `traces`
    ess: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(ItemEstimates):
    """A fitted model: the estimates for items, and all else that it learned."""

    model: str
    labels: Labels
    workers: WorkerEstimates
    parameters: Parameters
    prevalence: Interval[Floats] | None = None  # by class
    pool: dict[str, Interval[float]] = field(default_factory=dict)
    converged: bool = True
    warnings: tuple[str, ...] = ()
    draws: Draws | None = None
    gold: dict[Any, str] = field(default_factory=dict)  # item id -> label, as used
    item_details: dict[str, NDArray[Any]] = field(default_factory=dict)
    worker_details: dict[str, NDArray[Any]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Fit({self.model!r}, {self.labels!r}, converged={self.converged})"
