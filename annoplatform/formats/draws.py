"""Posterior draws as NetCDF, which `arviz.from_netcdf` and xarray open."""

import os
from collections.abc import Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annoplatform.engine import Fit


def write_fit_draws(
    target: str | os.PathLike[str] | IO[bytes], fit: "Fit", **attributes: int
) -> None:
    """Write a sampled fit's prevalence, and the pool that its workers are drawn from."""
    dims = {"prevalence": ["class"], "pool_mean": ["class", "given"], "pool_scale": ["class"]}
    arrays = {name: getattr(fit.draws, name) for name in dims}
    coords = {"class": fit.classes, "given": fit.classes}
    write_draws(target, arrays, dims=dims, coords=coords, attributes=attributes)


def write_draws(
    target: str | os.PathLike[str] | IO[bytes],
    draws: Mapping[str, Any],
    *,
    dims: Mapping[str, Sequence[str]] | None = None,
    coords: Mapping[str, Sequence[Any]] | None = None,
    attributes: Mapping[str, str | int] | None = None,
) -> None:
    """Write arrays of shape (chain, draw, ...) as the `posterior` group.

    `dims` names each array's further axes, and `coords` names the places along an axis.
    """
    import h5netcdf
    import h5py
    import numpy as np

    with h5netcdf.File(target, "w") as file:
        group = file.create_group("posterior")
        group.attrs.update({"inference_library": "annoplatform", **(attributes or {})})
        for name, values in draws.items():
            values = np.asarray(values)
            unnamed = [f"{name}_dim_{axis}" for axis in range(values.ndim - 2)]
            axes = ("chain", "draw", *(dims or {}).get(name, unnamed))
            for axis, size in zip(axes, values.shape, strict=True):
                if axis in group.dimensions:
                    continue
                group.dimensions[axis] = size
                if coords and axis in coords:
                    places = np.array([str(place) for place in coords[axis]], dtype=object)
                    group.create_variable(axis, (axis,), h5py.string_dtype(), data=places)
                else:
                    group.create_variable(axis, (axis,), data=np.arange(size))
            group.create_variable(name, axes, data=values)
