import pickle

import numpy as np
import pytest

import reion

same = np.testing.assert_array_equal


def test_data_sets_training_and_prediction_equal_the_command(command, root):
    plan, recipe = (
        root / f"examples/configs/{name}.json" for name in ("zreion_priors", "training")
    )
    seen = []
    data = reion.make_data_set("zr", plan, count=40, progress=lambda *counts: seen.append(counts))
    command.run("dataset", plan, "--set", "count=40", "-o", "other")
    assert data.checksum() == command("info", "other")["checksum"]
    assert seen[-1] == (40, 40) == (len(data), len(data.labels["z50"]))
    same(pickle.loads(pickle.dumps(data))[-1]["slices"], data.read("slices")[39])
    assert [sample["model.z_mean"] for sample in data] == list(data.parameters["model.z_mean"])

    model = reion.train("model", recipe, data=data, epochs=5)
    command.run("train", recipe, "--set", "epochs=5", "-o", "other_model")
    printed = command("predict", "other_model", "zr")
    for inputs in (data, data.read("slices")):
        result = model.predict(inputs)
        np.testing.assert_allclose(result.values, printed["predictions"], rtol=1e-6)
    same(result.within_68, printed["within_68"])
    assert result.targets == model.scores["targets"] == ["z50", "delta_z"]

    cone = reion.simulate_lightcone(box=data.configuration["box"], model={"kind": "zreion"})
    np.save("cone.npy", cone.brightness_mk)
    result = model.predict_field(cone.brightness_mk, cone.box_mpc, cone.redshifts[0])
    same(result.values, command("predict", "model", "cone.npy")["predictions"])
    with pytest.raises(ValueError, match="cell"):
        model.predict_field(cone.brightness_mk, np.multiply(cone.box_mpc, 2), 6)


def test_training_on_arrays_resumes_only_on_the_same_numbers(tmp_path):
    x = np.random.default_rng(1).normal(size=(400, 2))
    for sign in (1, -1):
        data = {"inputs": x, "targets": sign * x.sum(axis=1)}
        model = reion.train(tmp_path, data=data, network={"hidden": [16]}, epochs=150)
        assert model.predict([1, 0.5]).values == pytest.approx(sign * 1.5, abs=0.1)


def test_inference_equals_the_command_and_warns(command):
    bands = {"k_per_mpc": [0.1, 0.2, 0.4], "delta2_mk2": [15, 17, 20], "error_mk2": 3}
    np.savetxt("bands.txt", np.transpose([[0.1, 0.2, 0.4], [15, 17, 20], [3, 3, 3]]))
    printed = command("infer", "igm", "bands.txt", "--redshift", 8, "--k-units", "per_mpc")
    for estimate in (reion.infer(bands, 8), reion.infer("bands.txt", 8, k_units="per_mpc")):
        wanted = printed["parameters"]["x_hii"]["interval_68"]
        assert estimate.interval("x_hii") == pytest.approx(wanted, abs=1e-3)
    with pytest.warns(UserWarning, match="unconstrained"):
        reion.infer({"k_per_mpc": 0.2, "delta2_mk2": 4900, "upper_limit": True}, 8)
    for wrong in ({"error_mk2": -1}, {"delta2_mk2": np.nan}, {"k_per_mpc": np.nan}, {"k": 1}):
        with pytest.raises(ValueError, match=r"band|value"):
            reion.infer(bands | wrong, 8)


@pytest.mark.parametrize("vectorised", [False, True])
def test_a_likelihood_of_ones_own_is_sampled(vectorised):
    priors = {"a": reion.Prior.uniform(-9, 9), "b": reion.Prior.log_uniform(1, 100)}
    result = reion.sample(lambda p: -((p[..., 0] - 2) ** 2) / 2, priors, vectorised=vectorised)
    assert result.converged
    assert result.interval("a") == pytest.approx([1, 3], abs=0.1)
    assert np.median(result["b"]) == pytest.approx(10, rel=0.15)
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        reion.sample(lambda p: 1 / 0, priors, vectorised=vectorised)
