import subprocess

import numpy as np


def test_the_network_beats_guessing_on_unseen_lightcones(build, tmp_path):
    demo = build / "bin/reion_demo"
    printed = subprocess.run([demo, tmp_path], check=True, capture_output=True, text=True).stdout
    assert all(str(path) in printed for path in tmp_path.iterdir())
    assert (tmp_path / "five_models.png").read_bytes().startswith(b"\x89PNG")
    assert "x_hii" in printed
    assert "warning" not in printed
    table = np.genfromtxt(tmp_path / "predictions.csv", delimiter=",", names=True)
    for label, gain in [("z50", 10), ("delta_z", 2)]:
        error = np.sqrt(np.mean((table[f"predicted_{label}"] - table[label]) ** 2))
        assert error < np.std(table[label]) / gain
