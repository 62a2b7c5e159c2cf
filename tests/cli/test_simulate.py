import json
from pathlib import Path

import h5py
import numpy as np
import pytest


@pytest.mark.parametrize("name", ["central_voxel", "full_sphere", "constant_zeta", "zreion"])
def test_example_configurations_reionize(reion, root, name):
    report = reion(
        *("simulate", root / f"examples/configs/{name}.json", "-o", "cone.npy"),
        *("--set", "box.cells=24", "--set", "box.length_mpc=93.75", "--picture", "cone.png"),
    )
    assert 11 > report["z25"] > report["z50"] > report["z75"] > 6
    assert report["delta_z"] == report["z25"] - report["z75"]
    cone = np.load("cone.npy")
    assert (cone.shape, cone.dtype) == ((24, 24, 551), np.float32)
    assert cone[..., 0].mean() < 3 < 25 < cone[..., -1].mean()
    assert Path("cone.png").read_bytes().startswith(b"\x89PNG")


def test_milestones_that_are_not_reached_are_null(reion):
    report = reion("simulate", reion.configuration(lightcone={"z_min": 8.8, "z_max": 12}))
    assert report["z25"] > 8.8
    assert report["z50"] is report["z75"] is report["delta_z"] is None


@pytest.mark.parametrize("where", [{"redshift": 8.5}, {"lightcone": {"z_min": 7, "z_max": 9}}])
def test_hdf5_holds_every_product_and_can_repeat_the_run(reion, where):
    reion("simulate", reion.configuration(seed=5, precision="double", **where), "-o", "a.h5")
    with h5py.File("a.h5") as file:
        assert file.attrs["format_version"] == 1
        assert file["brightness_temperature"].attrs["units"] == "mK"
        brightness = file["brightness_temperature"][...]
        assert brightness.dtype == np.float64
        assert np.array_equal(brightness == 0, file["neutral_fraction"][...] == 0)
        assert abs(file["density"][...].mean()) < 0.01
        assert np.allclose(file["box_length_mpc"], 4 * np.array(brightness.shape))
        if "lightcone" in where:
            assert file["slices/redshift"].shape == brightness.shape[2:]
            assert np.all(np.diff(file["history/mean_x_hi"]) > 0)
        stored = json.loads(file.attrs["configuration"])
    assert stored["model"]["sources"]["m_turn_msun"] == 5e8
    reion("simulate", reion.configuration(**stored), "-o", "b.npy", "--threads", 3)
    assert np.array_equal(np.load("b.npy"), brightness)


def test_a_linear_field_replaces_the_seed_and_the_grid(reion):
    np.save("linear.npy", np.zeros((6, 9, 12)))
    config = reion.configuration(density={"linear_field": "linear.npy", "refinement": 3})
    reion("simulate", config, "-o", "box.npy")
    box = np.load("box.npy")
    assert (box.shape, box.dtype) == ((2, 3, 4), np.float64)
    assert np.ptp(box) < 1e-9 < box.mean()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "box.cels=8"], 'did you mean "cells"'),
        (["--set", "box.cells=20000"], "GB of memory"),
        (["--set", "box.cells=1000000", "--set", "lightcone.z_max=7"], "slices"),
        (["--set", "redshift=nan"], "redshift"),
        (["--set", "cosmology.omega_b=0.9"], "omega_b is 0.9"),
        (["--picture", "missing/a.png"], "missing"),
        (["--picture", "a.jpg"], ".png"),
        (["--threads", "0"], "--threads"),
        (["--device", "tpu"], "tpu"),
    ],
)
def test_bad_input_names_its_cause_and_keeps_the_old_output(reion, arguments, cause):
    Path("out.h5").write_text("older")
    assert cause in reion.refusal("simulate", reion.configuration(), "-o", "out.h5", *arguments)


def test_cuda_gives_the_same_box_or_says_why_not(reion):
    arguments = ["simulate", reion.configuration(), "--device", "cuda", "-o", "a.npy"]
    if reion.run(*arguments).returncode != 0:
        assert "CUDA" in reion.refusal(*arguments)
    else:
        reion("simulate", reion.configuration(), "-o", "b.npy")
        assert np.median(abs(np.load("a.npy") - np.load("b.npy"))) < 1e-3


def test_missing_files_and_unknown_formats(reion):
    assert "absent.json" in reion.refusal("simulate", "absent.json")
    assert ".npy" in reion.refusal("simulate", reion.configuration(), "-o", "out.txt")


@pytest.mark.parametrize(
    "command", ["simulate", "ionize", "distort", "power", "bubbles", "observe", "info"]
)
def test_help_has_an_example(reion, command):
    assert f"Example: reion {command}" in reion.run(command, "--help").stdout
