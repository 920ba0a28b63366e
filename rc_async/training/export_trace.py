"""Reads a torch module as a graph, by running it once and noting each operator."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from hal.contracts.inference import Tensor
from hal.graphs import graph
from hal.graphs.graph import Graph, Node, Op, Pair, Window
from hal.runtimes.model_folder import Shape


def trace(module: torch.nn.Module, input_shape: Shape) -> Graph:
    """Raises `NotImplementedError`, naming the operator, for what the writers lack."""
    example = torch.zeros(input_shape)
    recorder = _Recorder(example)
    source = recorder.nodes[example]
    with torch.no_grad(), recorder:
        result = module(example)
    outputs = [result] if isinstance(result, torch.Tensor) else result
    return Graph(source, tuple(recorder.nodes[output] for output in outputs))


class _Recorder(TorchDispatchMode):
    def __init__(self, example: torch.Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.nodes = {example: Node("input", (), tuple(example.shape))}
        self._viewed: set[Node] = set()

    def __torch_dispatch__(self, func: Any, types: object, args: Any = (), kwargs: Any = None) -> object:  # noqa: ANN401
        result = func(*args, **(kwargs or {}))
        operands = [item for arg in args for item in (arg if isinstance(arg, list) else [arg])]
        traced = [self.nodes[x] for x in operands if isinstance(x, torch.Tensor) and x in self.nodes]
        if not traced:
            return result
        parameters = func._schema.arguments
        given = {p.name: p.default_value for p in parameters}
        given |= {p.name: arg for p, arg in zip(parameters, args, strict=False)} | (kwargs or {})
        name = func.overloadpacket.__name__
        results = result if isinstance(result, tuple | list) else [result]
        shapes = [tuple(tensor.shape) for tensor in results]
        nodes = _translate(
            name.rstrip("_"), {key: self._plain(value) for key, value in given.items()}, shapes
        )
        if name.endswith("_") and traced[0] in self._viewed:
            raise NotImplementedError(f"cannot export {name} in place on a tensor that shares its memory")
        if func.is_view:
            self._viewed |= {traced[0], *nodes}
        for tensor, node, shape in zip(results, nodes, shapes, strict=False):
            if node.shape != shape:
                raise NotImplementedError(f"cannot export {name} with these arguments")
            self.nodes[tensor] = node
        return result

    def _plain(self, value: object) -> object:
        if isinstance(value, torch.Tensor):
            return self.nodes[value] if value in self.nodes else value.detach().numpy()
        return [self._plain(item) for item in value] if isinstance(value, list) else value


def _translate(name: str, given: dict[str, Any], shapes: Sequence[Shape]) -> list[Node]:
    """`given` has the arguments by their names in ATen, with nodes for what depends on the input."""
    source, shape = cast("Node", given.get("self", given.get("input"))), shapes[0]
    on_channels = given.get("dim") in (1, 1 - len(shape))
    match name:
        case "relu" | "sigmoid" | "tanh" | "hardswish":
            return [graph.unary(cast("Op", name), source)]
        case "hardtanh" if (given["min_val"], given["max_val"]) == (0, 6):
            return [graph.unary("relu6", source)]
        case "hardsigmoid":
            return [graph.binary("mul", graph.unary("relu6", graph.binary("add", source, 3)), 1 / 6)]
        case "leaky_relu":
            return [graph.unary("leaky_relu", source, given["negative_slope"])]
        case "silu":
            return [graph.silu(source)]
        case "add" | "sub" | "mul" | "div" if given.get("alpha", 1) == 1 and not given.get("rounding_mode"):
            return [_arithmetic(name, source, given["other"])]
        case "convolution" if not given["transposed"]:
            weight = given["weight"]
            return [graph.conv(source, weight, _bias(given["bias"], shape), _window(weight.shape[2:], given))]
        case "addmm" | "mm":
            rows, bias = (given["mat1"], given["self"]) if name == "addmm" else (source, None)
            return [Node("linear", (rows,), shape, given["mat2"].T, _bias(bias, shape))]
        case "native_batch_norm" if not given["training"]:
            scale = (1 if given["weight"] is None else given["weight"]) / np.sqrt(
                given["running_var"] + given["eps"]
            )
            shift = _bias(given["bias"], shape) - scale * given["running_mean"]
            per_channel = (-1, *[1] * (len(shape) - 2))
            scaled = graph.binary("mul", source, scale.reshape(per_channel))
            return [graph.binary("add", scaled, shift.reshape(per_channel))]
        case "max_pool2d_with_indices" if _pair(given["dilation"]) == (1, 1):
            return [graph.pool("max_pool", source, _window(given["kernel_size"], given))]
        case "avg_pool2d" if given["count_include_pad"] and not given["divisor_override"]:
            return [graph.pool("avg_pool", source, _window(given["kernel_size"], given))]
        case "mean" | "amax" if len(source.shape) == 4 and {d % 4 for d in given.get("dim") or ()} == {2, 3}:
            pooled = Node("global_avg_pool", (source,), (*shape[:2], 1, 1))
            if name == "amax":
                pooled = graph.pool("max_pool", source, Window(source.shape[2:], source.shape[2:]))
            return [pooled if given["keepdim"] else Node("flatten", (pooled,), shape)]
        case "_adaptive_avg_pool2d" if not np.mod(source.shape, shape).any():
            size = _pair(np.floor_divide(source.shape, shape)[2:].tolist())
            return [graph.pool("avg_pool", source, Window(size, size))]
        case "upsample_nearest2d" if not np.mod(shape, source.shape).any():
            return [Node("resize", (source,), shape)]
        case "cat" if on_channels:
            parts = given["tensors"]
            return [
                graph.concat([p if isinstance(p, Node) else graph.constant(p, len(shape)) for p in parts])
            ]
        case "slice" if on_channels and given["step"] == 1:
            return [graph.channel_slice(source, range(source.shape[1])[given["start"] :][0], shape[1])]
        case "split" | "split_with_sizes" if on_channels:
            firsts = np.cumsum([0, *(part[1] for part in shapes)]).tolist()
            return [graph.channel_slice(source, firsts[i], part[1]) for i, part in enumerate(shapes)]
        case "view" | "_unsafe_view" if (
            len(shape) == 2 and len(source.shape) == 4 and shape[0] == source.shape[0]
        ):
            return [Node("flatten", (source,), shape)]
        case "alias" | "as_strided" | "clone" | "detach" | "slice" | "view" if shape == source.shape:
            return [source]
    raise NotImplementedError(f"cannot export the operator {name}, or not with these arguments")


def _arithmetic(name: str, left: Any, right: Any) -> Node:  # noqa: ANN401
    if name == "sub":
        name, right = "add", graph.binary("mul", right, -1) if isinstance(right, Node) else -right
    if name == "div" and not isinstance(right, Node):
        name, right = "mul", 1 / right
    if not isinstance(left, Node):
        left, right = right, left
    if name == "div" or (isinstance(right, Node) and len(right.shape) != len(left.shape)):
        raise NotImplementedError(f"cannot export {name} of these two tensors")
    return graph.binary(cast("Op", name), left, right)


def _bias(bias: Tensor | None, shape: Shape) -> Tensor:
    return np.zeros(shape[1], np.float32) if bias is None else bias


def _pair(values: int | Sequence[int]) -> Pair:
    return (values, values) if isinstance(values, int) else (values[0], values[-1])


def _window(size: Sequence[int], given: dict[str, Any]) -> Window:
    padding = _pair(given["padding"])
    return Window(
        _pair(size), _pair(given["stride"] or size), padding, padding, _pair(given.get("dilation", 1))
    )
