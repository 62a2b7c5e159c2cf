"""The arithmetic that the peers' figures rest on."""

import importlib
import logging
import sys
from collections import Counter
from datetime import timedelta
from unittest.mock import Mock

import numpy as np
import pytest

import halos
import protocol
import stages
import time_beorn
from catalogue import JOBS, NETWORK_CASES, PYTORCH_DEFAULT, PYTORCH_TUNED, TOOLS21CM
from protocol import Request
from time_zreion_numpy import reionization_redshift


def test_each_timed_node_stands_for_the_nodes_nearest_to_it():
    nearest = Counter(
        min(stages.NODE_WEIGHTS, key=lambda z: abs(np.log(7 * 1.02**node / (1 + z))))
        for node in range(46)
    )
    assert nearest == stages.NODE_WEIGHTS


def test_shared_stages_run_once_and_are_charged_to_every_case(monkeypatch):
    monkeypatch.setattr(stages, "timed", lambda label, work, *args: (work(*args), 1.0))
    simulator = Mock(**{"mean_x_hi.return_value": 0.5})
    lightcone = 1 + 1 + 46 * 3
    expected = {
        "initial_conditions": 2,
        "ionize_mi": 1,
        "lightcone_cv_64": lightcone,
        "lightcone_fs_64": lightcone,
    }
    timings = stages.time_cases(simulator, list(expected))
    assert {case: timing.seconds for case, timing in timings.items()} == expected
    assert simulator.initial_conditions.call_count == 1
    assert simulator.perturb.call_count == 3
    assert simulator.ionize.call_count == 3 + 3 + 1


def test_tools21cm_times_every_case_and_casts_each_set_of_rays_once(monkeypatch):
    peer = Mock()
    monkeypatch.setitem(sys.modules, "tools21cm", peer)
    monkeypatch.setitem(sys.modules, "scipy.ndimage", Mock(gaussian_filter=lambda a, *_, **__: a))
    script = importlib.import_module("time_tools21cm")
    cases = [case for job in JOBS if job.peer == TOOLS21CM for case in job.cases]
    timings = script.time_cases(Request(cases, cells=4, threads=1, output=None))
    assert list(timings) == cases
    assert timings["rays_large"] == timings["rays_large_tools21cm"]
    assert [call.kwargs["iterations"] for call in peer.mfp.call_args_list] == [10**7] * 2


@pytest.mark.parametrize(
    ("durations", "best"), [([0.5, 4, 3], 3), ([9, 0.75, 0.5, 0.25, 0.5], 0.25)]
)
def test_a_warm_time_leaves_out_the_first_call(durations, best, monkeypatch):
    left, spent = list(durations), []
    monkeypatch.setattr(protocol, "time", Mock(perf_counter=lambda: sum(spent)))
    assert protocol.best_warm_seconds("work", lambda: spent.append(left.pop(0))) == best
    assert not left


@pytest.mark.parametrize("peer", [PYTORCH_DEFAULT, PYTORCH_TUNED], ids=lambda peer: peer.name)
def test_pytorch_measures_one_thing_in_each_process_and_covers_every_case(peer, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", Mock())
    script = importlib.import_module("torch_cases")
    time_case = Mock(return_value=1.0)
    monkeypatch.setattr(script, "time_case", time_case)
    tuned = peer is PYTORCH_TUNED
    jobs = [job for job in JOBS if job.peer is peer]
    timed = [
        case
        for job in jobs
        for case in script.time_cases(Request(list(job.cases), 0, 1, None), tuned=tuned)
    ]
    assert sorted(timed) == sorted(NETWORK_CASES)
    assert time_case.call_count == len(jobs)
    assert sum(call.args[0].bf16 for call in time_case.call_args_list) == (1 if tuned else 0)


def test_stand_in_halos_are_repeatable_clustered_and_inside_the_box():
    table = halos.stand_in()
    np.testing.assert_array_equal(table, halos.stand_in())
    assert (table.shape, table.dtype) == ((66_390, 4), np.float32)
    assert (table[:, 0].min(), table[:, 0].max()) == pytest.approx((5.0e9, 7.1e11))
    assert 0 <= table[:, 1:].min() < table[:, 1:].max() < 100
    counts = np.histogramdd(table[:, 1:], bins=16, range=[(0, 100)] * 3)[0]
    assert counts.var() > 5 * counts.mean()  # They would be equal without clustering.


def test_beorn_bubbles_follow_mass_and_fill_half_the_box():
    masses, edges = halos.stand_in()[:, 0].astype(float), np.logspace(5, 14, 100)
    radii = time_beorn.bubble_radii(masses, edges)[np.digitize(masses, edges) - 1]
    volumes = 4 / 3 * np.pi * radii**3
    assert volumes.sum() / 100**3 == pytest.approx(0.5, abs=0.02)
    bin_ratio = edges[1] / edges[0]
    np.testing.assert_allclose(volumes / volumes.sum(), masses / masses.sum(), rtol=bin_ratio - 1)


def test_beorn_is_charged_for_painting_and_overlap_and_needs_both():
    clock = time_beorn.StageClock()

    def log(stage, seconds):
        clock.handle(logging.makeLogRecord({"msg": f"{stage} took {timedelta(seconds=seconds)}."}))

    log("Profile painting", 2)
    with pytest.raises(KeyError, match="overlap"):
        clock.total_seconds()
    log("Redistributing excess photons from the overlapping regions", 3725.25)
    log("Postprocessing of the grids", 7)
    assert clock.total_seconds() == 3727.25


@pytest.mark.parametrize("mode", [1, 5])
def test_zreion_stand_in_scales_a_plane_wave_by_its_gain(mode):
    cells, length = 16, 40.0
    wave = 0.1 * np.cos(2 * np.pi * mode * np.arange(cells) / cells)
    density = np.broadcast_to(wave, (cells,) * 3).astype(np.float32)
    k = 2 * np.pi * mode / length
    top_hat = 3 * (np.sin(k) - k * np.cos(k)) / k**3
    gain = (1 + k / 0.9) ** -0.2 / 1.686 * top_hat / np.sinc(mode / cells) ** 2
    z_re = reionization_redshift(density, length, z_mean=8.0, alpha=0.2, k0_h_per_mpc=0.9)
    np.testing.assert_allclose(z_re, 8 + 9 * gain * density, atol=1e-5)
