import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import COMMAND

CONE = {
    "box": {"cells": 8, "length_mpc": 125},
    "lightcone": {"z_min": 6, "z_max": 12, "step": 1.05},
}


def write(name, content):
    Path(name).write_text(json.dumps(content))
    return name


def write_weights(name, tensors):
    header, offset = {}, 0
    for key, values in tensors.items():
        header[key] = {
            "dtype": "F32",
            "shape": values.shape,
            "data_offsets": [offset, offset + 4 * values.size],
        }
        offset += 4 * values.size
    text = json.dumps(header).encode()
    data = b"".join(values.astype("<f4").tobytes() for values in tensors.values())
    Path(name).write_bytes(len(text).to_bytes(8, "little") + text + data)


def make_set(reion, name, **changes):
    plan = {
        **CONE,
        "count": 60,
        "model": {"kind": "zreion"},
        "priors": {"model.z_mean": {"uniform": [7.5, 10]}},
    }
    plan["products"] = {
        "slices": {"count": 12},
        "seen": {"kind": "power", "bins": 1, "telescope": True},
    }
    assert reion.run("dataset", write("plan.json", {**plan, **changes}), "-o", name).returncode == 0
    return name


@pytest.fixture
def arrays(reion):
    x = np.random.default_rng(1).normal(size=(600, 3))
    np.save("x.npy", np.asfortranarray(100 + x))
    np.savetxt(
        "y.csv",
        1e3 * np.column_stack([x[:, 0] * x[:, 1], x[:, 2]]),
        delimiter=",",
        header="a,b",
        comments="",
    )
    data = {"inputs": "x.npy", "targets": "y.csv"}
    return write(
        "train.json",
        {
            "data": data,
            "network": {"hidden": [32, 32]},
            "optimizer": {"learning_rate": 0.01},
            "epochs": 60,
        },
    )


def test_a_bare_network_matches_numpy(reion):
    random = np.random.default_rng(2)
    x, w, b = (random.normal(size=shape) for shape in [(5, 2, 3, 4), (3, 2, 1, 1), (3,)])
    layers = [
        {"name": "conv", "type": "Conv2d", "in_channels": 2, "out_channels": 3, "kernel_size": 1},
        {"type": "AdaptiveMaxPool2d", "output_size": 1},
        {"type": "Flatten"},
    ]
    np.save("x.npy", x.astype(">f8"))
    write_weights("w.safetensors", {"conv.weight": w, "conv.bias": b})
    command = [
        "predict",
        "--network",
        write("net.json", {"layers": layers}),
        "--weights",
        "w.safetensors",
        "x.npy",
        "-o",
    ]
    expected = np.einsum("nchw,kc->nkhw", x, w[..., 0, 0]).max(axis=(2, 3)) + b
    assert np.allclose(reion(*command, "y.npy")["predictions"], expected, atol=1e-5)
    assert np.allclose(np.load("y.npy"), expected, atol=1e-5)
    assert "would replace" in reion.refusal(*command, "x.npy")
    np.save("x.npy", x[:, :1])
    assert "layer conv" in reion.refusal(*command, "y.npy")
    np.save("x.npy", x)
    write_weights("w.safetensors", {"conv.weight": w})
    assert "conv.bias" in reion.refusal(*command, "y.npy")


def test_a_model_of_arrays_predicts_in_their_units(reion, arrays):
    assert min(reion("train", arrays, "-o", "model", "--set", "ensemble=2")["test"]["r2"]) > 0.95
    assert len(Path("model/history.csv").read_text().splitlines()) == 61
    np.save("one.npy", [101, 101, 99.5])
    report = reion("predict", "model", "one.npy", "-o", "one.h5")
    assert report["predictions"][0] == pytest.approx([1000, -500], abs=150)
    low, high = report["interval_95"][0][0]
    with h5py.File("one.h5") as file:
        assert high - low == pytest.approx(2 * file["within_95"][0])
    # Another recipe in the same folder starts afresh, and leaves nothing of the ensemble.
    changed = reion("train", arrays, "-o", "model", "--set", "optimizer.learning_rate=1e-6")
    assert max(changed["test"]["r2"]) < 0.5
    assert not list(Path("model").glob("members/*"))


def test_a_mixture_predicts_its_mean(reion, arrays):
    loss = 'loss={"kind": "gaussian_mixture", "components": 2}'
    assert min(reion("train", arrays, "-o", "model", "--set", loss)["test"]["r2"]) > 0.8
    assert reion("predict", "model", "x.npy")["shape"] == [600, 2]


def test_a_killed_training_resumes_to_the_same_bits(reion, arrays):
    command = ["train", arrays, "--threads", "1", "--set", "epochs=100000", "-o", "killed"]
    with subprocess.Popen([COMMAND, *command]) as process:
        while not Path("killed/checkpoints/0.safetensors").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    assert not Path("killed/model.json").exists()
    saved = Path("killed/checkpoints/0.safetensors").read_bytes()
    header = json.loads(saved[8 : 8 + int.from_bytes(saved[:8], "little")])
    epochs = header["history"]["shape"][0] // 20 + 20  # A line of it has over 20 characters.
    for folder in ["killed", "whole"]:
        reion("train", arrays, "--set", f"epochs={epochs}", "-o", folder)
    for name in ["weights.safetensors", "history.csv"]:
        assert Path("killed", name).read_bytes() == Path("whole", name).read_bytes()


def test_a_diverging_run_stops_with_a_message(reion, arrays):
    optimizer = 'optimizer={"kind": "sgd", "learning_rate": 1e6}'
    done = reion.run("train", arrays, "-o", "model", "--set", optimizer)
    assert done.returncode == 2
    assert "learning rate" in done.stderr
    assert not Path("model/model.json").exists()
    assert '"epochs"' in reion.run("train", arrays, "-o", "other", "--set", "epoch=3").stderr
    assert not Path("other").exists()


def test_a_model_of_data_sets_takes_raw_lightcones_that_fit(reion):
    data = [{"path": make_set(reion, "a"), "count": 40}, make_set(reion, "b", seed=2)]
    steps = {"steps": ["subtract_mean", "slice_moments"]}
    job = {
        "data": data,
        "input": steps,
        "label": ["z50"],
        "network": {"hidden": [16]},
        "leave_one_out": True,
        "epochs": 300,
    }
    report = reion("train", write("train.json", job), "-o", "model")
    assert report["training_samples"] == 88
    left_out = report["sets"][1]["left_out"]
    assert left_out["mse"][0] < left_out["guess_mean_mse"][0] / 2
    about = json.loads(Path("model/model.json").read_text())["metadata"]["estimator"]
    assert (len(about["redshifts"]), about["cell_mpc"][0]) == (12, 15.625)

    with h5py.File("a/samples.h5") as file:
        seed, z_mean = int(file["density_seed"][3]), float(file["parameters/model.z_mean"][3])
        np.save("slices.npy", file["slices"][3:5])
    expected = reion("predict", "model", "a")["predictions"][3]
    config = write(
        "cone.json", {**CONE, "seed": seed, "model": {"kind": "zreion", "z_mean": z_mean}}
    )
    for name in ["cone.h5", "cone.npy"]:
        reion("simulate", config, "-o", name)
    for name in ["cone.h5", "cone.npy", "slices.npy"]:
        report = reion("predict", "model", name)
        assert report["predictions"][0] == pytest.approx(expected, abs=1e-4)
        assert ("note" in report) == (name == "cone.npy")
        assert "left out" in report["intervals_from"]

    def refusal(*command):
        reion(*command, "-o", "other.h5")
        done = reion.run("predict", "model", "other.h5")
        assert done.returncode == 2
        return done.stderr

    assert "cells of 12.5 Mpc" in refusal("simulate", config, "--set", "box.length_mpc=100")
    assert "slices from redshift 7" in refusal("simulate", config, "--set", "lightcone.z_min=7")
    assert "lightcone is needed" in refusal("simulate", config, "--set", "redshift=8")
    assert "without one" in refusal("observe", "cone.h5")

    job["data"][1] = make_set(reion, "c", count=12, box={"cells": 8, "length_mpc": 100})
    assert "box.length_mpc" in reion.run("train", write("train.json", job), "-o", "mixed").stderr
    shutil.rmtree("c")
    assert "does not exist" in reion.run("train", "train.json", "-o", "mixed").stderr


def test_a_model_with_a_telescope_observes_what_it_is_given(reion):
    job = {
        "data": make_set(reion, "a", count=20),
        "input": {"product": "seen", "steps": "log10"},
        "label": "z50",
        "epochs": 3,
    }
    reion("train", write("train.json", job), "-o", "model")
    reion("simulate", write("cone.json", {**CONE, "model": {"kind": "zreion"}}), "-o", "cone.h5")
    mocked, as_given = (
        reion("predict", "model", "cone.h5", *flag)["predictions"] for flag in [[], ["--observed"]]
    )
    assert mocked != as_given
