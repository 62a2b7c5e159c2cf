"""Time the cases of `network_cases.json` in PyTorch, on the networks that reion reads too.

In the peer's favour: tuned images already lie channels last, a lone batch is not shuffled, and
nothing is scaled or checked to be finite.
"""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from protocol import Request, Timing, best_warm_seconds

BENCHMARKS = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Case:
    """An entry of `network_cases.json`. Inputs and targets are uniform within ±1."""

    network: str  # `networks/NETWORK.json`. `cnn` is that of Solt et al.
    inputs: tuple[int, ...]  # The shape of all the samples.
    task: str  # "train": an epoch of Adam on the mean squared error. "predict": all the samples.
    batch_size: int = 0  # In training.
    bf16: bool = False  # In training.
    calls: int = 1  # How many predictions are timed together. Their mean is reported.


def read_case(name: str) -> Case:
    entry = json.loads((BENCHMARKS / "network_cases.json").read_text())[name]
    return Case(**entry | {"inputs": tuple(entry["inputs"])})


def read_network(name: str, *, tuned: bool) -> Any:
    layers = json.loads((BENCHMARKS / "networks" / f"{name}.json").read_text())["layers"]
    network = torch.nn.Sequential()
    for arguments in layers:
        kind = arguments.pop("type")
        if tuned and kind in ("ReLU", "LeakyReLU", "ELU"):
            arguments["inplace"] = True
        network.append(getattr(torch.nn, kind)(**arguments))
    return network.to(memory_format=torch.channels_last) if tuned else network


def noise(shape: tuple[int, ...], *, tuned: bool = False) -> Any:
    layout = torch.channels_last if tuned and len(shape) == 4 else torch.contiguous_format
    return torch.empty(shape, memory_format=layout).uniform_(-1, 1)


def training(
    case: Case, network: Any, inputs: Any, *, tuned: bool, compiled: bool
) -> Callable[[], None]:
    targets = noise((len(inputs), network[-1].out_features))
    optimizer = torch.optim.Adam(network.parameters(), fused=True if tuned else None)

    def eager_loss(batch: Any, wanted: Any) -> Any:
        with torch.autocast("cpu", torch.bfloat16) if case.bf16 else nullcontext():
            return torch.nn.functional.mse_loss(network(batch), wanted)

    loss = torch.compile(eager_loss, dynamic=False) if compiled else eager_loss

    def step(batch: Any, wanted: Any) -> None:
        optimizer.zero_grad()
        loss(batch, wanted).backward()
        optimizer.step()

    def epoch() -> None:
        for rows in torch.randperm(len(inputs)).split(case.batch_size):
            step(inputs[rows], targets[rows])

    return epoch if len(inputs) > case.batch_size else lambda: step(inputs, targets)


def prediction(
    case: Case, network: Any, inputs: Any, *, tuned: bool, compiled: bool
) -> Callable[[], None]:
    network.eval()
    forward = torch.compile(network, dynamic=False) if compiled else network

    def predict() -> None:
        with torch.inference_mode() if tuned else torch.no_grad():
            for _ in range(case.calls):
                forward(inputs)

    return predict


def time_case(case: Case, *, tuned: bool, compiled: bool) -> float:
    torch.manual_seed(1)
    network, inputs = read_network(case.network, tuned=tuned), noise(case.inputs, tuned=tuned)
    prepare = {"train": training, "predict": prediction}[case.task]
    work = prepare(case, network, inputs, tuned=tuned, compiled=compiled)
    return best_warm_seconds("compile" if compiled else "eager", work) / case.calls


def time_cases(request: Request, *, tuned: bool) -> dict[str, Timing]:
    """Untuned, cases that differ only in precision share one measurement in single precision."""
    torch.set_num_threads(request.threads)
    cases = {name: read_case(name) for name in request.cases}
    if not tuned:
        cases = {name: replace(case, bf16=False) for name, case in cases.items()}
    seconds = {
        case: time_case(case, tuned=tuned, compiled=request.variant == "compile")
        for case in dict.fromkeys(cases.values())
    }
    return {name: Timing(seconds[case]) for name, case in cases.items()}
