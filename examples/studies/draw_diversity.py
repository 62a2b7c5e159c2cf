"""The figures of the diversity study."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

PAPER_OOD_MSE = (0.32, 0.15, 0.11)


def histograms(labels: dict[str, list[float]]) -> Figure:
    figure, axes = plt.subplots(figsize=(6, 3))
    for name, values in labels.items():
        axes.hist(values, np.linspace(0.5, 4.5, 41).tolist(), histtype="step", label=name.upper())
    axes.set(xlabel="Δz", ylabel="samples")
    axes.legend()
    return figure


def predictions(outcomes: dict[str, Any], names: list[str]) -> Figure:
    figure, grid = plt.subplots(3, 6, figsize=(13, 6.8), sharex=True, sharey=True)
    for size, row in enumerate(grid, 1):
        mixes = [mix for mix in outcomes if mix.count("+") == size - 1]
        for axes, mix in zip(row, mixes, strict=False):
            for number, (name, points) in enumerate(zip(names, outcomes[mix], strict=True)):
                style = (
                    {"c": "0.7", "zorder": 0}
                    if name in mix
                    else {"c": f"C{number}", "label": name.upper()}
                )
                axes.scatter(*points, s=3, **style)
            axes.axline((1, 1), slope=1, c="k", lw=0.5)
            axes.set(title=f"trained on {mix.upper()}", xlim=(0.5, 4), ylim=(0.5, 4))
            axes.legend(loc="upper left", markerscale=3)
        for axes in row[len(mixes) :]:
            axes.remove()
    figure.supxlabel("true Δz (grey: simulators in the training mix)")
    figure.supylabel("predicted Δz")
    return figure


def matrix(errors: dict[str, list[float]], names: list[str]) -> Figure:
    mixes = sorted(errors, key=lambda mix: (mix.count("+"), mix))
    table = np.array([errors[mix] for mix in mixes]).T
    figure, axes = plt.subplots(figsize=(10, 3.4))
    axes.imshow(table, norm=LogNorm(vmax=3 * table.max()), cmap="Oranges")
    for (row, column), error in np.ndenumerate(table):
        weight = "normal" if names[row] in mixes[column] else "bold"
        axes.text(column, row, f"{error:.2f}", ha="center", va="center", weight=weight)
    axes.set_xticks(range(len(mixes)), [mix.upper() for mix in mixes], rotation=40, ha="right")
    axes.set_yticks(range(len(names)), [name.upper() for name in names])
    axes.set(xlabel="trained on", ylabel="tested on", title="Mean squared error (bold: unseen)")
    return figure


def means(results: dict[str, Any]) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3))
    sizes = [1, 2, 3]
    left.plot(sizes, results["ood_mse"], "o-", label="unseen simulators")
    left.plot(sizes, PAPER_OOD_MSE, "s:", label="the same in Solt et al.")
    left.plot(sizes, results["guess_mean_ood_mse"], "k--", label="guessing the mean")
    left.plot(sizes, results["in_distribution_mse"], "o-", c="0.6", label="seen simulators")
    left.set(xticks=sizes, xlabel="simulators in training", ylabel="mean squared error", ylim=0)
    left.legend()
    right.bar([name.upper() for name in results["simulators"]], results["ood_mse_by_included_set"])
    right.set(xlabel="mixes that include", ylabel="error on unseen simulators")
    return figure


def figures(results: dict[str, Any], data: dict[str, Any]) -> dict[str, Figure]:
    return {
        "labels": histograms(data["delta_z"]),
        "predictions": predictions(data["outcomes"], results["simulators"]),
        "matrix": matrix(results["matrix"], results["simulators"]),
        "means": means(results),
    }
