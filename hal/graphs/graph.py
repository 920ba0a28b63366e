"""A network as plain data, between the readers (torch, Darknet) and the writers (.tflite, ONNX).

Shapes are torch's: batch × channels, or batch × channels × height × width.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hal.contracts.inference import Tensor
from hal.runtimes.model_folder import Shape, Signature

Op = Literal[
    "input", "constant", "conv", "linear", "max_pool", "avg_pool", "global_avg_pool", "resize", "flatten",
    "concat", "slice", "add", "mul", "relu", "relu6", "leaky_relu", "sigmoid", "tanh", "hardswish",
]  # fmt: skip
Pair = tuple[int, int]


@dataclass(frozen=True)
class Window:
    """Of a convolution or a pool. Pairs are (vertical, horizontal)."""

    size: Pair = (1, 1)
    stride: Pair = (1, 1)
    pad_before: Pair = (0, 0)
    pad_after: Pair = (0, 0)
    dilation: Pair = (1, 1)

    def reach(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilation[axis] + 1

    def output_size(self, input_size: Sequence[int]) -> Shape:
        return tuple(
            (length + self.pad_before[axis] + self.pad_after[axis] - self.reach(axis)) // self.stride[axis]
            + 1
            for axis, length in enumerate(input_size)
        )


def _nothing() -> Tensor:
    return np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Node:
    """`concat` and `slice` work on channels, and `resize` takes the nearest pixel."""

    op: Op
    inputs: tuple["Node", ...] = field(repr=False)
    shape: Shape
    weight: Tensor = field(default_factory=_nothing, repr=False)
    """Outputs first, as in torch. For a constant, its value."""
    bias: Tensor = field(default_factory=_nothing, repr=False)
    window: Window = Window()
    slope: float = 0.0
    first_channel: int = 0

    @property
    def groups(self) -> int:
        return int(self.inputs[0].shape[1] // self.weight.shape[1])


def constant(value: ArrayLike, rank: int) -> Node:
    array = np.array(value, np.float32, ndmin=rank)
    return Node("constant", (), array.shape, weight=array)


def unary(op: Op, source: Node, slope: float = 0.0) -> Node:
    return Node(op, (source,), source.shape, slope=slope)


def binary(op: Op, left: Node, right: Node | ArrayLike) -> Node:
    other = right if isinstance(right, Node) else constant(right, len(left.shape))
    return Node(op, (left, other), np.broadcast_shapes(left.shape, other.shape))


def silu(source: Node) -> Node:
    return binary("mul", source, unary("sigmoid", source))


def conv(source: Node, weight: Tensor, bias: Tensor, window: Window) -> Node:
    shape = (source.shape[0], len(weight), *window.output_size(source.shape[2:]))
    return Node("conv", (source,), shape, weight, bias, window)


def pool(op: Op, source: Node, window: Window) -> Node:
    return Node(op, (source,), (*source.shape[:2], *window.output_size(source.shape[2:])), window=window)


def concat(parts: Sequence[Node]) -> Node:
    batch, _, *size = parts[0].shape
    return Node("concat", tuple(parts), (batch, sum(part.shape[1] for part in parts), *size))


def channel_slice(source: Node, first: int, count: int) -> Node:
    return Node("slice", (source,), (source.shape[0], count, *source.shape[2:]), first_channel=first)


def channels_last(shape: Shape) -> Shape:
    return (shape[0], *shape[2:], shape[1])


@dataclass(frozen=True)
class Graph:
    input: Node
    outputs: tuple[Node, ...]

    @cached_property
    def nodes(self) -> list[Node]:
        """Those that the outputs need, each after its inputs."""
        ordered = {self.input: None}
        pending = list(self.outputs)
        while pending:
            missing = [source for source in pending[-1].inputs if source not in ordered]
            if missing:
                pending += missing
            else:
                ordered[pending.pop()] = None
        return list(ordered)

    @cached_property
    def uses(self) -> Counter[Node]:
        return Counter([*self.outputs, *(source for node in self.nodes for source in node.inputs)])

    @property
    def signature(self) -> Signature:
        shapes = tuple(channels_last(output.shape) for output in self.outputs)
        return Signature(channels_last(self.input.shape), shapes)

    def folded(self) -> "Graph":
        """With each per-channel scale and shift, such as batch norm, merged into the layer before it."""
        new = {self.input: self.input}
        for node in self.nodes[1:]:
            rebuilt = replace(node, inputs=tuple(new[source] for source in node.inputs))
            foldable = node.op in ("add", "mul") and self.uses[node.inputs[0]] == 1
            new[node] = _fold(rebuilt) if foldable else rebuilt
        return Graph(self.input, tuple(new[output] for output in self.outputs))


def _fold(node: Node) -> Node:
    layer, operand = node.inputs
    per_channel = operand.op == "constant" and operand.weight.size == operand.shape[1]
    if layer.op not in ("conv", "linear") or not per_channel or node.shape != layer.shape:
        return node
    values = operand.weight.ravel()
    if node.op == "add":
        return replace(layer, bias=layer.bias + values)
    return replace(layer, weight=(layer.weight.T * values).T, bias=layer.bias * values)
