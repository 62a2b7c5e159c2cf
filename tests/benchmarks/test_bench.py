"""The harness, driven with a fake reion_bench and fake peers."""

import json
import sys

import numpy as np
import pytest

import bench
import environments
import halos
import measure

FAKE_REION = """
import json, os, sys
if sys.argv[1] == "--list":
    print("power", "zreion", "lightcone_cv", "transfer", "crashes", "babbles", sep="\\n")
    print("cnn_train ", "cnn_train_bf16 this processor has no bf16", "mlp_epoch ", sep="\\n")
elif sys.argv[1] == "crashes":
    sys.exit(3)
elif sys.argv[1] == "babbles":
    print("hello")
elif sys.argv[1] == "transfer":
    size = os.path.getsize(os.environ["REION_BENCH_HALOS"])
    print(json.dumps({"seconds": size, "first_seconds": 3, "peak_mb": 100}))
else:
    print(json.dumps({"seconds": 2 / int(sys.argv[3]), "first_seconds": 3, "peak_mb": 100}))
"""

FAKE_PEER = """
from protocol import Timing, answer, parse_request
print("chatter")
request = parse_request()
answer(request, {case: Timing(500, extrapolated=True) for case in request.cases})
"""


FAKE_BEORN = """
import os
from protocol import Timing, answer, parse_request
answer(parse_request(), {"transfer": Timing(os.path.getsize(os.environ["REION_BENCH_HALOS"]))})
"""

# Compiling wins on one thread only. The tuned allocator halves the time.
FAKE_PYTORCH = """
import os
from protocol import Timing, answer, parse_request
request = parse_request()
assert "cnn_train_bf16" not in request.cases
seconds = {None: 40, "eager": 24 / request.threads, "compile": 16}[request.variant]
seconds /= 2 if os.environ.get("MALLOC_MMAP_MAX_") == "0" else 1
answer(request, dict.fromkeys(request.cases, Timing(seconds)))
"""


@pytest.fixture(autouse=True)
def fakes(tmp_path, monkeypatch):
    """21cmfast, its coarse variant, beorn and pytorch work; no other peer can be installed."""
    program = tmp_path / "reion_bench"
    program.write_text(f"#!{sys.executable}{FAKE_REION}")
    program.chmod(0o755)
    monkeypatch.setenv("REION_BENCH", str(program))
    monkeypatch.setenv("REION_CONDA", "false")
    monkeypatch.setenv("PYTHONPATH", str(environments.RECIPES))

    for name in ("21cmfast", "beorn", "pytorch"):
        prefix = tmp_path / name
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin" / "python").symlink_to(sys.executable)
        (prefix / "installed.yml").write_bytes((environments.RECIPES / f"{name}.yml").read_bytes())
    (tmp_path / "time_beorn.py").write_text(FAKE_BEORN)
    for peer in ("21cmfast", "21cmfast_coarse"):
        (tmp_path / f"time_{peer}.py").write_text(FAKE_PEER)
    for peer in ("pytorch_default", "pytorch_tuned"):
        (tmp_path / f"time_{peer}.py").write_text(FAKE_PYTORCH)
    monkeypatch.delenv("MALLOC_MMAP_MAX_", raising=False)
    monkeypatch.setattr(environments, "INSTALLED", tmp_path)
    monkeypatch.setattr(measure, "RECIPES", tmp_path)
    environments.python_of.cache_clear()


def test_json_has_a_row_per_case_and_thread_count(capfd):
    assert bench.main(["power", "--json", "zreion", "--threads", "1,2"]) == 0
    rows = json.loads(capfd.readouterr().out)
    assert [(row["name"], row["threads"], row["seconds"]) for row in rows] == [
        ("power", 1, 2),
        ("power", 2, 1),
        ("zreion", 1, 2),
        ("zreion", 2, 1),
    ]
    assert all(row["peer"] is row["peer_seconds"] is None and row["processor"] for row in rows)


def test_table_gives_the_ratio_and_labels_extrapolation(capfd):
    assert bench.main(["lightcone_cv", "--peer", "21cmfast"]) == 0
    table = capfd.readouterr().out
    assert all(text in table for text in ("250x", "500 †", "Extrapolated", "Processor"))


@pytest.mark.parametrize("reference", ["unset", "empty", "public"])
def test_both_sides_read_one_catalogue_and_the_report_names_it(
    reference, tmp_path, monkeypatch, capfd
):
    """The fakes give the size of the catalogue's file as their time."""
    monkeypatch.setenv("REION_REFERENCE_DIR", str(tmp_path))
    kind, count = ("public", 3) if reference == "public" else ("stand-in", halos.COUNT)
    if reference == "unset":
        monkeypatch.delenv("REION_REFERENCE_DIR")
    if reference == "public":
        (tmp_path / "public").mkdir()
        np.save(tmp_path / halos.PUBLIC_FILE, np.ones((count, 4), np.float32))
    output = tmp_path / "results.json"
    assert bench.main(["transfer", "power", "--peer", "beorn", "--output", str(output)]) == 0
    transfer, power = json.loads(output.read_text())
    assert transfer["seconds"] == transfer["peer_seconds"] == 128 + 16 * count
    assert (transfer["halos"], power["halos"]) == (kind, None)
    assert f"Halos ({kind})" in capfd.readouterr().out


def test_a_failed_peer_loses_no_other_row(capfd):
    assert bench.main(["lightcone_cv", "power", "--peers", "--json"]) == 1
    out, err = capfd.readouterr()
    assert [(row["name"], row["peer"], row["peer_seconds"]) for row in json.loads(out)] == [
        ("lightcone_cv", "21cmfast", 500),
        ("lightcone_cv", "21cmfast_coarse", 500),
        ("power", None, None),
    ]
    assert "error: 21cmfast4" in err
    assert "error: tools21cm" in err


@pytest.mark.parametrize(("case", "cause"), [("crashes", "status 3"), ("babbles", "hello")])
def test_a_failed_case_loses_no_other_row(case, cause, capfd):
    assert bench.main([case, "power", "--json"]) == 1
    out, err = capfd.readouterr()
    assert [row["name"] for row in json.loads(out)] == ["power"]
    assert cause in err


def test_the_quickest_variant_counts_and_is_named(tmp_path, capfd):
    output = tmp_path / "results.json"
    assert bench.main(["mlp_epoch", "--peers", "--threads", "1,2", "--output", str(output)]) == 0
    rows = json.loads(output.read_text())
    assert [(row["peer"], row["peer_seconds"], row["peer_variant"]) for row in rows] == [
        ("pytorch_default", 40, None),
        ("pytorch_tuned", 8, "compile"),
        ("pytorch_default", 40, None),
        ("pytorch_tuned", 6, "eager"),
    ]
    note = "On 1 thread(s), compile won mlp_epoch. On 2 thread(s), eager won mlp_epoch."
    assert note in capfd.readouterr().out


@pytest.mark.parametrize("others", [[], ["cnn_train"]])
def test_a_case_that_the_processor_cannot_run_is_no_failure(others, capfd):
    assert bench.main(["cnn_train_bf16", *others, "--peers", "--json"]) == 0
    out, err = capfd.readouterr()
    assert [row["name"] for row in json.loads(out)] == 2 * others
    assert "not measured: cnn_train_bf16, as this processor has no bf16" in err


def test_output_keeps_the_rows_that_a_run_does_not_measure(tmp_path):
    keys = [("power", 1), ("power", 1), ("power", 2), ("crashes", 1), ("cnn_train_bf16", 1)]
    earlier = [{"name": name, "threads": n, "processor": "another"} for name, n in keys]
    output = tmp_path / "results.json"
    output.write_text(json.dumps(earlier))
    assert bench.main(["zreion", "power", "crashes", "cnn_train_bf16", f"--output={output}"]) == 1
    power, *kept, zreion = json.loads(output.read_text())
    assert kept == earlier[2:]
    assert [(row["name"], row["seconds"]) for row in (power, zreion)] == [
        ("power", 2),
        ("zreion", 2),
    ]


@pytest.mark.parametrize("text", ["notes", '{"device": "H100"}', '[{"name": "power"}]', "3"])
def test_output_never_overwrites_another_kind_of_file(text, tmp_path, capfd):
    output = tmp_path / "results.json"
    output.write_text(text)
    with pytest.raises(SystemExit, match="2"):
        bench.main(["power", "--output", str(output)])
    assert "holds no list of results" in capfd.readouterr().err
    assert output.read_text() == text


def test_an_interrupted_run_keeps_its_results(tmp_path, monkeypatch):
    def interrupt_zreion(case, *arguments):
        if case == "zreion":
            raise KeyboardInterrupt
        return measure.time_reion(case, *arguments)

    monkeypatch.setattr(bench, "time_reion", interrupt_zreion)
    output = tmp_path / "results.json"
    with pytest.raises(KeyboardInterrupt):
        bench.main(["power", "zreion", "--output", str(output)])
    assert [row["name"] for row in json.loads(output.read_text())] == ["power"]


@pytest.mark.parametrize(
    "arguments", [["powder"], ["--threads", "0"], ["--peer", "nobody"], ["--output", "no/such"]]
)
def test_bad_arguments_are_named(arguments, capfd):
    with pytest.raises(SystemExit, match="2"):
        bench.main(arguments)
    assert arguments[-1] in capfd.readouterr().err
