import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(scope="module")
def study(tmp_path_factory, request, build):
    root = request.config.rootpath
    folder = tmp_path_factory.mktemp("studies")
    program = build / "bin/reion_study"

    def run(name):
        command = [program, name, "--scale", "smoke", "-o", folder]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(
            [sys.executable, root / "examples/studies/draw.py"], input=printed, check=True
        )
        assert len(list(folder.glob(f"smoke/{name}_*.png"))) >= 2
        results = json.loads((folder / f"smoke/{name}.json").read_text())
        assert results["scale"] == "smoke"
        return results

    return run


def test_diversity_averages_its_matrix_and_resumes(study):
    results = study("diversity")
    matrix, names = results["matrix"], results["simulators"]
    assert len(matrix) == 14
    for size in range(3):
        rows = {mix: row for mix, row in matrix.items() if mix.count("+") == size}
        unseen = [
            error
            for mix, row in rows.items()
            for name, error in zip(names, row, strict=True)
            if name not in mix
        ]
        assert results["ood_mse"][size] == pytest.approx(np.mean(unseen))
    assert results["seeds"]["ood_mse"][0] == results["ood_mse"][2]
    assert results["sets"]["cv"]["acceptance"] < results["sets"]["zr"]["acceptance"]
    assert study("diversity")["matrix"] == matrix


def test_robust_reports_every_recipe_and_chooses_among_them(study):
    results = study("robust")
    assert len(results["recipes"]) == 6
    for contest in (results, results["telescope"]):
        for name, fold in contest["improved"]["folds"].items():
            assert fold["mse"] == contest["recipes"][fold["recipe"]]["folds"][name]["mse"]
            assert fold["coverage_68"] <= fold["coverage_95"] <= 1
        assert contest["fifth_simulator"]["recipe"] == contest["best_recipe"]
        assert 0 < contest["fifth_simulator"]["improved_ood_mse"] < 10


def test_igm_reports_its_scores_and_coverage(study):
    results = study("igm")
    for scores in (results["r2"], results["r2_unseen_fields"]):
        assert [len(scores[key]) for key in ("emulator", "igm", "igm_noisy", "source")] == [
            8,
            4,
            4,
            2,
        ]
    assert np.all(np.less_equal(results["coverage_68"], results["coverage_95"]))
    assert results["guess_x_hii_rmse"] == pytest.approx(0.2, abs=0.03)
    assert len(results["families"]["noisy"]["single"]) == 6
