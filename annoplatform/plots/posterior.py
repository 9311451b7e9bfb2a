"""Figures of a sampler's draws. `draws` maps a parameter's name to its chains, each a list."""

from collections.abc import Mapping, Sequence

import numpy as np

from annoplatform.plots.checks import histogram
from annoplatform.plots.panels import (
    ACCENT_WASH,
    SERIES,
    Panel,
    axis,
    figure,
)

Draws = Mapping[str, Sequence[Sequence[float]]]

_SCALE = " scale"


def posterior_histograms(draws: Draws) -> list[Panel]:
    panels = []
    for name, chains in draws.items():
        if name.endswith(_SCALE):
            continue
        counts, edges = np.histogram(chains, bins=24)
        low, high = np.quantile(chains, [0.025, 0.975])
        binned = {"counts": counts.tolist(), "edges": edges.round(5).tolist()}
        panels.append(
            Panel(
                _title(name),
                f"95% of the draws lie between {low:.3g} and {high:.3g}.",
                histogram(binned, axis(), "Draws", height=180),
            )
        )
    return panels


def mean_against_scale(draws: Draws) -> list[Panel]:
    """A parameter named "x scale" is the scale of the pool whose mean is "x"."""
    return [
        Panel(
            f"{_title(name)} against its scale",
            "A higher scale means workers who are more alike.",
            figure(
                [
                    {
                        "type": "scatter",
                        "mode": "markers",
                        "x": np.ravel(chains).tolist(),
                        "y": np.ravel(draws[name + _SCALE]).tolist(),
                        "marker": {"color": ACCENT_WASH, "size": 4},
                        "hoverinfo": "skip",
                    }
                ],
                axis("Mean"),
                axis("Scale"),
                height=220,
            ),
        )
        for name, chains in draws.items()
        if name + _SCALE in draws
    ]


def traces(draws: Draws) -> list[Panel]:
    return [
        Panel(
            _title(name),
            "",
            figure(
                [
                    {
                        "type": "scatter",
                        "mode": "lines",
                        "name": f"chain {number + 1}",
                        "y": list(chain),
                        "line": {"color": SERIES[number % len(SERIES)], "width": 1},
                        "opacity": 0.7,
                        "hovertemplate": "%{y:.3f}",
                    }
                    for number, chain in enumerate(chains)
                ],
                axis("Draw, thinned"),
                axis(),
                height=180,
            ),
        )
        for name, chains in draws.items()
    ]


def _title(name: str) -> str:
    return name[:1].upper() + name[1:]
