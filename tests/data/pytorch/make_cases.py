"""Make the PyTorch cases beside this file. It needs torch and safetensors.

Each case is NAME.json, the architecture, and NAME.safetensors, whose tensors are:

- start/KEY: the state_dict to begin from;
- inputs, targets: BATCHES batches, one after another;
- eval/outputs, eval/input_gradient, eval/gradient/KEY: for the first batch and the mean squared
  error, in eval mode;
- train/...: the same in training mode, and train/state/KEY, the running statistics after it;
- adam/KEY: the state_dict after STEPS steps of Adam from the start, taking the batches in turn.

Weights and data are single-precision values, and the arithmetic is in double precision, so the
results carry none of PyTorch's own rounding.
"""

import copy
import json
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

FOLDER = Path(__file__).parent
BATCHES, BATCH_SIZE, STEPS = 2, 3, 10

Layer = dict[str, Any]
Tensors = dict[str, torch.Tensor]


def layer(kind: str, **arguments: Any) -> Layer:
    return {"type": kind, **arguments}


def conv(inputs: int, outputs: int, kernel: Any, **others: Any) -> Layer:
    return layer("Conv2d", in_channels=inputs, out_channels=outputs, kernel_size=kernel, **others)


def norm(channels: int, **others: Any) -> Layer:
    return layer("BatchNorm2d", num_features=channels, **others)


def linear(inputs: int, outputs: int, **others: Any) -> Layer:
    return layer("Linear", in_features=inputs, out_features=outputs, **others)


RELU, FLATTEN, HALVE = layer("ReLU"), layer("Flatten"), layer("MaxPool2d", kernel_size=2)

# A bias straight before batch norm has a gradient of pure rounding, which Adam would amplify into
# whole steps. Such convolutions have none.
CASES: dict[str, tuple[tuple[int, ...], list[Layer]]] = {
    # The network of Solt et al., narrowed.
    "solt": ((8, 16, 16), [
        conv(8, 8, 3, padding=1), RELU, norm(8), HALVE,
        conv(8, 8, 3, padding=1), RELU, norm(8), HALVE,
        conv(8, 9, 3, padding=1), RELU, norm(9), HALVE,
        layer("AdaptiveMaxPool2d", output_size=1), FLATTEN, layer("Dropout", p=0.0),
        linear(9, 10), RELU, linear(10, 6), RELU, linear(6, 2),
    ]),
    "norm_first": ((3, 9, 11), [
        conv(3, 17, 3, padding="same", bias=False), norm(17, momentum=0.3), RELU, HALVE,
        conv(17, 3, 3, padding=2, bias=False), norm(3, eps=1e-3), layer("ReLU", inplace=True),
        layer("AvgPool2d", kernel_size=2), FLATTEN, linear(27, 2),
    ]),
    "kernels": ((3, 13, 10), [
        conv(3, 5, 5, stride=2, padding=2), layer("LeakyReLU", negative_slope=0.2),
        conv(5, 7, [1, 3], padding=[0, 1], bias=False), layer("Tanh"),
        conv(7, 3, 3, dilation=2, padding="same"), layer("ELU", alpha=0.7),
        conv(3, 4, [3, 2], stride=[2, 1], dilation=[1, 2], padding="valid"), layer("Sigmoid"),
        conv(4, 2, 1),
    ]),
    "pools": ((2, 15, 12), [
        norm(2), layer("MaxPool2d", kernel_size=3, stride=1, padding=1),
        conv(2, 3, 3, padding=1), layer("AvgPool2d", kernel_size=3, stride=1, padding=1),
        layer("MaxPool2d", kernel_size=[2, 3], stride=2, ceil_mode=True), layer("Tanh"),
        layer("AvgPool2d", kernel_size=3, stride=2, padding=1, ceil_mode=True),
        layer("AvgPool2d", kernel_size=2, padding=1, ceil_mode=True, count_include_pad=False),
        FLATTEN, linear(27, 3, bias=False),
    ]),
    "adaptive": ((1, 11, 14), [
        conv(1, 5, 3), layer("LeakyReLU"), layer("AdaptiveAvgPool2d", output_size=[7, 5]),
        norm(5, affine=False), layer("AdaptiveMaxPool2d", output_size=[3, 4]), layer("ELU"),
        layer("AdaptiveAvgPool2d", output_size=[4, 6]), layer("Sigmoid"), norm(5),
        layer("AdaptiveMaxPool2d", output_size=2), layer("AdaptiveAvgPool2d", output_size=1),
        FLATTEN, linear(5, 2),
    ]),
    "one_channel": ((1, 6, 7), [
        conv(1, 8, 3, padding=1), layer("Tanh"), conv(8, 1, 3, padding=1),
    ]),
    "mlp": ((5,), [
        linear(5, 19), layer("ELU"), linear(19, 12), layer("ELU"), linear(12, 7),
    ]),
    "activations": ((2, 4), [
        linear(4, 6), layer("Tanh"), FLATTEN, linear(12, 7), layer("LeakyReLU"), linear(7, 7), RELU,
        linear(7, 3), layer("Sigmoid"),
    ]),
}  # fmt: skip


def build(layers: list[Layer]) -> torch.nn.Module:
    """Layers are named by position, as in a file that gives no names."""
    modules = OrderedDict()
    for position, entry in enumerate(layers):
        arguments = {key: value for key, value in entry.items() if key not in ("name", "type")}
        modules[str(position)] = getattr(torch.nn, entry["type"])(**arguments)
    return torch.nn.Sequential(modules)


def disturb_batch_norm(network: torch.nn.Module) -> None:
    """Every other scale is negative, which turns a later maximum into a minimum, and one is 0."""
    for module in network.modules():
        if not isinstance(module, torch.nn.BatchNorm2d):
            continue
        module.running_mean.uniform_(-0.3, 0.3)
        module.running_var.uniform_(0.2, 1.5)
        if module.affine:
            module.weight.data.uniform_(0.5, 1.5)[1::2] *= -1
            module.bias.data.uniform_(-0.5, 0.5)
            if module.num_features > 4:
                module.weight.data[4] = 0


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{key}": value for key, value in tensors.items()}


def one_pass(network: torch.nn.Module, inputs: torch.Tensor, targets: torch.Tensor) -> Tensors:
    inputs = inputs.clone().requires_grad_()
    outputs = network(inputs)
    torch.nn.functional.mse_loss(outputs, targets).backward()
    gradients = {key: value.grad for key, value in network.named_parameters()}
    return {"outputs": outputs, "input_gradient": inputs.grad, **under("gradient", gradients)}


def make(shape: tuple[int, ...], layers: list[Layer], batch_size: int = BATCH_SIZE) -> Tensors:
    start = build(layers)
    disturb_batch_norm(start)
    start.double()
    inputs = torch.randn(BATCHES * batch_size, *shape).double()
    targets = torch.randn(start.eval()(inputs).shape).double()
    batches = list(zip(inputs.split(batch_size), targets.split(batch_size), strict=True))
    tensors = {"inputs": inputs, "targets": targets, **under("start", start.state_dict())}

    tensors |= under("eval", one_pass(copy.deepcopy(start).eval(), *batches[0]))
    network = copy.deepcopy(start).train()
    tensors |= under("train", one_pass(network, *batches[0]))
    tensors |= under("train/state", dict(network.named_buffers()))

    network = copy.deepcopy(start).train()
    adam = torch.optim.Adam(network.parameters())
    for step in range(STEPS):
        adam.zero_grad()
        one_pass(network, *batches[step % BATCHES])
        adam.step()
    tensors |= under("adam", network.state_dict())
    return {
        key: (value.float() if value.is_floating_point() else value).detach().contiguous()
        for key, value in tensors.items()
    }


def every_dtype() -> Tensors:
    """The same values in each type, the limits of half precision, a scalar and an empty tensor."""
    values = torch.tensor([[0, 1, 2], [3, 100, 127]])
    signed = ["float64", "float32", "float16", "bfloat16", "int64", "int32", "int16", "int8"]
    unsigned = ["uint64", "uint32", "uint16", "uint8"]
    return {
        **{f"signed/{name}": (-values).to(getattr(torch, name)) for name in signed},
        **{f"unsigned/{name}": values.to(getattr(torch, name)) for name in unsigned},
        "half": torch.tensor([2**-24, 2**-14, 1 + 2**-10, 65504, -torch.inf], dtype=torch.float16),
        "bool": torch.tensor([True, False]),
        "scalar": torch.tensor(7),
        "empty": torch.zeros(0, 3),
    }


def main() -> None:
    metadata = {"torch": str(torch.__version__)}
    for name, (shape, layers) in CASES.items():
        torch.manual_seed(1)
        save_file(make(shape, layers), FOLDER / f"{name}.safetensors", metadata)
        lines = ",\n".join(f"  {json.dumps(entry)}" for entry in layers)
        (FOLDER / f"{name}.json").write_text(f'{{"layers": [\n{lines}\n]}}\n')
    save_file(every_dtype(), FOLDER / "dtypes.safetensors", metadata)


if __name__ == "__main__":
    main()
