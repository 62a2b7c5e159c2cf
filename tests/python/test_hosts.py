"""The package in a process that does other things too. Most cases run in a fresh one."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import reion

SMALL = "reion.simulate(box={'cells': 24, 'length_mpc': 100}).mean_x_hi"


def printed_by(program, python=sys.executable):
    done = subprocess.run([python, "-c", program], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_threads_get_the_serial_results():
    def run(seed):
        return reion.simulate(box={"cells": 20 + seed, "length_mpc": 90}, seed=seed).brightness_mk

    with ThreadPoolExecutor(4) as pool:
        for seed, result in enumerate(pool.map(run, range(8))):
            np.testing.assert_array_equal(result, run(seed))


@pytest.mark.parametrize(
    "endless",
    [
        "reion.bubble_sizes(np.ones((32, 32, 32)), 100, rays=1e11)",
        "reion.simulate_lightcone(box={'cells': 96}, lightcone={'step': 1.0001})",
        "reion.make_data_set(folder, box={'cells': 16}, count=10**7)",
        "reion.train(folder, data={'inputs': np.eye(30), 'targets': np.eye(30)}, epochs=10**7)",
        "reion.sample(lambda p: 0, {'a': reion.Prior.uniform(0, 1)}, samples=1e9, max_steps=1e9)",
    ],
)
def test_ctrl_c_ends_a_call_while_another_thread_runs(endless, tmp_path):
    # The timer can fire only if the GIL is released.
    program = f"""
import os, signal, threading, numpy as np, reion
signal.signal(signal.SIGINT, signal.default_int_handler)
folder = {str(tmp_path / "out")!r}
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {endless}
except KeyboardInterrupt:
    print({SMALL})
"""
    assert float(printed_by(program)) == eval(SMALL)


def test_forked_workers_do_not_hang():
    program = f"""
import multiprocessing, reion
def run(_):
    return {SMALL}
reion.configure(threads=2)
first = run(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(run, range(2)) == [first, first])
"""
    assert printed_by(program) == "True\n"


@pytest.mark.parametrize("order", ["{}, reion", "reion, {}"])
@pytest.mark.parametrize("neighbour", ["numpy", "h5py", "torch"])
def test_neighbours_keep_their_results_and_settings(order, neighbour):
    """REION_HOST_PYTHON names a Python that has an installed reion, and PyTorch or MKL."""
    python = os.environ.get("REION_HOST_PYTHON", sys.executable)
    if subprocess.run([python, "-c", f"import {neighbour}"], capture_output=True).returncode:
        pytest.skip(f"{python} has no {neighbour}")
    state = {
        "numpy": "numpy.linalg.svdvals(numpy.tri(99))[0], numpy.float32(1e-38) / 9",
        "h5py": "h5py.version.hdf5_version, h5py.is_hdf5(sys.executable)",
        "torch": "torch.get_num_threads(), torch.fft.rfft(torch.ones(99) @ torch.ones(99, 99))[0]",
    }[neighbour]
    program = f"""
import sys, tempfile, {order.format(neighbour)}
if "torch" in sys.modules:
    torch.set_num_threads(3)
before = {state}
print({SMALL})
with tempfile.TemporaryDirectory() as folder:
    data = reion.make_data_set(folder + "/set", box=dict(cells=8), products=dict(cube={{}}))
    reion.train(folder, data=data, input=dict(product="cube"), label="mean_x_hi", epochs=2)
print(reion.infer(dict(k_per_mpc=0.2, delta2_mk2=17, error_mk2=3), 8).interval("x_hii")[0])
assert before == ({state})
"""
    estimate = reion.infer({"k_per_mpc": 0.2, "delta2_mk2": 17, "error_mk2": 3}, 8)
    mean, low = map(float, printed_by(program, python).split())
    assert mean == pytest.approx(eval(SMALL), rel=1e-6)
    assert low == pytest.approx(estimate.interval("x_hii")[0], abs=0.03)


MEMORY = """
import re, reion
def megabytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
"""


@pytest.mark.parametrize("when", [{"redshift": 8}, {"lightcone": {"step": 1.3}}])
@pytest.mark.parametrize("kind", ["excursion_set", "zreion", "radiative_transfer"])
def test_the_memory_estimate_is_within_a_fifth_of_the_peak(kind, when):
    keys = {"box": {"cells": 160, "length_mpc": 625}, "model": {"kind": kind}, **when}
    call = "simulate_lightcone" if "lightcone" in when else "simulate"
    program = f"""{MEMORY}
before = megabytes("VmRSS")
reion.{call}({json.dumps(keys)})
print(megabytes("VmHWM") - before)
"""
    assert reion.memory_bytes(keys) / 1e6 == pytest.approx(float(printed_by(program)), rel=0.2)


def test_memory_is_flat_over_1000_simulations():
    program = f"""{MEMORY}
reion.configure(threads=1)
for n in range(1100):
    kind = ["excursion_set", "zreion", "radiative_transfer"][n % 3]
    box = reion.simulate(box=dict(cells=12 + n % 5, length_mpc=60), seed=n, model=dict(kind=kind))
    reion.power_spectrum(box.brightness_mk, 60)
    if n in (99, 1099):
        print(megabytes("VmRSS"))
"""
    early, late = map(float, printed_by(program).split())
    assert late - early < 2
