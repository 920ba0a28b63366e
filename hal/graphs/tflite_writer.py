"""A graph as a float32 .tflite file, channels last."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from hal.graphs.graph import Graph, Node, channels_last
from hal.runtimes.model_folder import Shape

_PLAIN = {"relu": "RELU", "relu6": "RELU6", "sigmoid": "LOGISTIC", "tanh": "TANH", "hardswish": "HARD_SWISH"}


def to_tflite(graph: Graph) -> bytes:
    return _Writer(graph).finish()


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self._tensors: list[object] = []
        self._operators: list[Any] = []
        self._buffers = [schema.BufferT()]
        self._op_names: list[str] = []
        self._graph = graph
        self._index: dict[Node, int] = {}
        for node in graph.nodes:
            self._index[node] = self._write(node, [self._index[source] for source in node.inputs])

    def finish(self) -> bytes:
        codes = [getattr(schema.BuiltinOperator, name) for name in self._op_names]
        subgraph = schema.SubGraphT(
            tensors=self._tensors,
            inputs=[self._index[self._graph.input]],
            outputs=[self._index[output] for output in self._graph.outputs],
            operators=self._operators,
            name="main",
        )
        model = schema.ModelT(
            version=3,
            operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=c, builtinCode=c) for c in codes],
            subgraphs=[subgraph],
            buffers=self._buffers,
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _write(self, node: Node, inputs: list[int]) -> int:
        shape = channels_last(node.shape)
        match node.op:
            case "input":
                return self._tensor(shape)
            case "constant":
                return self._constant(np.moveaxis(node.weight, 1, -1))
            case "conv":
                return self._conv(node)
            case "linear":
                operands = [*inputs, self._constant(node.weight), self._constant(node.bias)]
                return self._op("FULLY_CONNECTED", operands, shape, "FullyConnected")
            case "max_pool" | "avg_pool":
                name, fill = ("MAX_POOL_2D", -3e38) if node.op == "max_pool" else ("AVERAGE_POOL_2D", 0.0)
                source, options = self._windowed(node, fill)
                height, width = node.window.size
                return self._op(
                    name, [source], shape, "Pool2D", filterHeight=height, filterWidth=width, **options
                )
            case "global_avg_pool":
                return self._op("MEAN", [*inputs, self._ints([1, 2])], shape, "Reducer", keepDims=True)
            case "resize":
                operands = [*inputs, self._ints(node.shape[2:])]
                return self._op("RESIZE_NEAREST_NEIGHBOR", operands, shape, "ResizeNearestNeighbor")
            case "flatten":
                if np.prod(node.inputs[0].shape[2:]) > 1:
                    inputs = [
                        self._op("TRANSPOSE", [*inputs, self._ints([0, 3, 1, 2])], node.inputs[0].shape)
                    ]
                return self._op("RESHAPE", [*inputs, self._ints(shape)], shape)
            case "concat":
                return self._op("CONCATENATION", inputs, shape, "Concatenation", axis=len(shape) - 1)
            case "slice":  # OpenVINO cannot work out the shape of a plain SLICE.
                start = [0] * (len(shape) - 1) + [node.first_channel]
                bounds = map(self._ints, [start, np.add(start, shape).tolist(), [1] * len(shape)])
                return self._op("STRIDED_SLICE", [*inputs, *bounds], shape, "StridedSlice")
            case "add" | "mul":
                return self._op(node.op.upper(), inputs, shape, node.op.title())
            case "leaky_relu":
                return self._op("LEAKY_RELU", inputs, shape, "LeakyRelu", alpha=node.slope)
            case "relu" | "relu6" if self._can_fuse_into(node.inputs[0]):
                layer = next(op for op in reversed(self._operators) if op.outputs == inputs)
                activation = getattr(schema.ActivationFunctionType, _PLAIN[node.op])
                layer.builtinOptions.fusedActivationFunction = activation
                return inputs[0]
        return self._op(_PLAIN[node.op], inputs, shape)

    def _can_fuse_into(self, node: Node) -> bool:
        return node.op in ("conv", "linear", "add") and self._graph.uses[node] == 1

    def _conv(self, node: Node) -> int:
        source, options = self._windowed(node, 0.0)
        options["dilationHFactor"], options["dilationWFactor"] = node.window.dilation
        if node.groups > 1 and node.weight.shape[1] == 1:
            name, kind, weight = "DEPTHWISE_CONV_2D", "DepthwiseConv2D", node.weight.transpose(1, 2, 3, 0)
            options["depthMultiplier"] = node.shape[1] // node.groups
        else:
            name, kind, weight = "CONV_2D", "Conv2D", node.weight.transpose(0, 2, 3, 1)
        operands = [source, self._constant(weight), self._constant(node.bias)]
        return self._op(name, operands, channels_last(node.shape), kind, **options)

    def _windowed(self, node: Node, fill: float) -> tuple[int, dict[str, int]]:
        """The input, padded by an operator of its own unless the format's SAME does the same."""
        window, source = node.window, self._index[node.inputs[0]]
        options = {"strideH": window.stride[0], "strideW": window.stride[1], "padding": schema.Padding.VALID}
        if not any(window.pad_before + window.pad_after):
            return source, options
        if node.op != "avg_pool" and _pads_as_same(node):  # SAME would leave the padding out of a mean.
            return source, options | {"padding": schema.Padding.SAME}
        pads = np.array([(0, 0), *zip(window.pad_before, window.pad_after, strict=True), (0, 0)], np.int32)
        padded = tuple((pads.sum(axis=1) + channels_last(node.inputs[0].shape)).tolist())
        operands = [source, self._constant(pads)]
        if fill:
            return self._op("PADV2", [*operands, self._constant(np.array(fill, np.float32))], padded), options
        return self._op("PAD", operands, padded), options

    def _op(self, name: str, inputs: list[int], shape: Shape, kind: str = "", **options: float) -> int:
        if name not in self._op_names:
            self._op_names.append(name)
        output = self._tensor(shape)
        operator = schema.OperatorT(opcodeIndex=self._op_names.index(name), inputs=inputs, outputs=[output])
        if kind:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{kind}Options")
            operator.builtinOptions = getattr(schema, f"{kind}OptionsT")(**options)
        self._operators.append(operator)
        return output

    def _ints(self, values: Sequence[int]) -> int:
        return self._constant(np.array(values, np.int32))

    def _constant(self, array: NDArray[Any]) -> int:
        self._buffers.append(schema.BufferT(data=np.frombuffer(array.tobytes(), np.uint8)))
        return self._tensor(array.shape, array.dtype.name, buffer=len(self._buffers) - 1)

    def _tensor(self, shape: Shape, dtype: str = "float32", buffer: int = 0) -> int:
        index, kind = len(self._tensors), getattr(schema.TensorType, dtype.upper())
        self._tensors.append(schema.TensorT(shape=list(shape), type=kind, buffer=buffer, name=f"t{index}"))
        return index


def _pads_as_same(node: Node) -> bool:
    window = node.window
    for axis, (length, steps) in enumerate(zip(node.inputs[0].shape[2:], node.shape[2:], strict=True)):
        total = max(0, (steps - 1) * window.stride[axis] + window.reach(axis) - length)
        if steps != -(-length // window.stride[axis]) or window.pad_before[axis] != total // 2:
            return False
    return True
