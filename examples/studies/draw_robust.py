"""The figures of the robust study."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure


def recipes(results: dict[str, Any]) -> Figure:
    figure, row = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True, sharex=True)
    for axes, title, contest in zip(
        row, ("no telescope", "SKA1-Low"), (results, results["telescope"]), strict=True
    ):
        scores = contest["recipes"]
        places = np.arange(len(scores))
        for fold in ("cv", "fs", "mi", "zr"):
            errors = [recipe["folds"][fold]["mse"] for recipe in scores.values()]
            axes.plot(errors, places, ".", label=f"{fold.upper()} left out")
        axes.plot(
            [recipe["ood_mse"] for recipe in scores.values()], places, "k|", ms=14, label="mean"
        )
        axes.axvline(contest["guess_mean_mse"], c="k", ls="--", lw=0.8, label="guessing")
        axes.set_yticks(places, list(scores))
        axes.set(title=title, xscale="log", xlabel="mean squared error of Δz")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def fifth(data: dict[str, Any]) -> Figure:
    figure, row = plt.subplots(1, 2, figsize=(7.5, 3.6), sharey=True, sharex=True)
    for axes, title, key in zip(
        row, ("no telescope", "SKA1-Low"), ("clear", "telescope"), strict=True
    ):
        for role in ("faithful", "improved"):
            axes.scatter(*data[key][role], s=5, label=role)
        axes.axline((2, 2), slope=1, c="k", lw=0.5)
        axes.set(title=f"radiative transfer, {title}", xlabel="true Δz")
    row[0].set(ylabel="predicted Δz")
    row[0].legend()
    return figure


def figures(results: dict[str, Any], data: dict[str, Any]) -> dict[str, Figure]:
    return {"recipes": recipes(results), "fifth": fifth(data)}
