"""Pictures, with matplotlib. Each draws on `axes`, or on the current ones, and returns them.

`style` goes to matplotlib.
"""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from reion.inference import Posterior
from reion.simulation import Lightcone
from reion.statistics import BubbleSizes, PowerSpectrum


def lightcone(
    cone: Lightcone, field: ArrayLike | None = None, axes: Axes | None = None, **style: Any
) -> Axes:
    """The first plane of the brightness against redshift, or of another `field` of its shape."""
    axes = axes or plt.figure(figsize=(10, 2.5), layout="constrained").gca()
    plane = np.asarray(cone.brightness_mk if field is None else field)[0]
    extent = (-0.5, plane.shape[1] - 0.5, 0, cone.box_mpc[1])
    defaults = {"cmap": "magma", "aspect": "auto", "origin": "lower", "extent": extent}
    image = axes.imshow(plane, **defaults | style)
    axes.figure.colorbar(image, ax=axes, pad=0.01, label="mK" if field is None else "")
    redshifts = cone.redshifts
    ticks = [
        z
        for z in MaxNLocator().tick_values(*redshifts[[0, -1]])
        if redshifts[0] <= z <= redshifts[-1]
    ]
    axes.set_xticks(np.interp(ticks, redshifts, range(len(redshifts))), [f"{z:g}" for z in ticks])
    axes.set(xlabel="redshift", ylabel="Mpc")
    return axes


def history(cone: Lightcone, axes: Axes | None = None, **style: Any) -> Axes:
    """The mean neutral fraction against redshift."""
    axes = axes or plt.gca()
    axes.plot(cone.history_redshift, cone.history_x_hi, **style)
    axes.set(xlabel="redshift", ylabel="neutral fraction", ylim=(-0.02, 1.02))
    return axes


def spectrum(
    power: PowerSpectrum | tuple[ArrayLike, ArrayLike],
    axes: Axes | None = None,
    *,
    k_unit: str = "1/Mpc",
    **style: Any,
) -> Axes:
    """Δ² against k, from a measured spectrum or from those two arrays."""
    if isinstance(power, PowerSpectrum):
        power = power.k_per_mpc[power.modes > 0], power.delta2[power.modes > 0]
    axes = axes or plt.gca()
    axes.loglog(*power, **style)
    axes.set(xlabel=f"k [{k_unit}]", ylabel="Δ² [mK²]")
    return axes


def sizes(
    bubbles: BubbleSizes | tuple[ArrayLike, ArrayLike],
    axes: Axes | None = None,
    *,
    r_unit: str = "Mpc",
    **style: Any,
) -> Axes:
    """R dP/dR against R, from measured sizes or from those two arrays."""
    if isinstance(bubbles, BubbleSizes):
        bubbles = bubbles.r_mpc, bubbles.r_dp_dr
    axes = axes or plt.gca()
    axes.semilogx(*bubbles, **style)
    axes.set(xlabel=f"R [{r_unit}]", ylabel="R dP/dR")
    return axes


def posterior(
    result: Posterior | tuple[Sequence[str], ArrayLike], truth: Sequence[float] | None = None
) -> Figure:
    """A corner plot, from a posterior or from names and (samples, parameters)."""
    names, samples = (result.names, result.samples) if isinstance(result, Posterior) else result
    columns, count = np.transpose(samples), len(names)
    figure, grid = plt.subplots(
        count,
        count,
        figsize=(2 * count, 2 * count),
        sharex="col",
        squeeze=False,
        layout="constrained",
    )
    for (row, column), axes in np.ndenumerate(grid):
        if column > row:
            axes.remove()
            continue
        if column == row:
            axes.hist(columns[row], 40, histtype="step")
            axes.set(yticks=[])
        else:
            axes.hist2d(columns[column], columns[row], 40, cmap="Blues")
        if truth is not None:
            axes.axvline(truth[column], c="C1", ls="--")
            if column < row:
                axes.axhline(truth[row], c="C1", ls="--")
        axes.set(
            xlabel=names[column] if row == count - 1 else "",
            ylabel=names[row] if column == 0 < row else "",
        )
    return figure
