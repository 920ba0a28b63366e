"""A Darknet model as a model folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hal.detectors.yolo.darknet import KIND, NETWORK
from hal.detectors.yolo.darknet_files import Section, Weights, read_sections
from hal.detectors.yolo.files import files_in
from hal.errors import InputError
from hal.files.text_file import read_lines
from hal.graphs import graph
from hal.graphs.folder_writer import SUFFIXES, write_model_folder
from hal.graphs.graph import Graph, Node, Op, Window
from hal.runtimes.model_folder import ModelFolder

_NORM_EPSILON = 1e-5
_ACTIVATIONS: dict[str, Op] = {"relu": "relu", "relu6": "relu6", "logistic": "sigmoid", "tanh": "tanh"}


def convert_darknet(
    cfg: Path, weights: Path, out: Path, names: Path | None = None, suffixes: Sequence[str] = SUFFIXES
) -> ModelFolder:
    """Without `names`, the one .names file beside the .cfg that fits gives them, or else they are numbers."""
    net, *sections = read_sections(cfg)
    builder = _Builder(Weights(weights, cfg))
    for section in (net, *sections):
        try:
            builder.add(section)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{cfg}, [{section.name}] at line {section.line}: {error}") from error
    if not builder.heads:
        raise InputError(f"{cfg}: it has no [yolo] section, so it is not a YOLOv3 or YOLOv4 detector")
    builder.weights.check_used_up()
    settings = {
        "class_names": _class_names(cfg, names, builder.classes),
        "letterbox": net.options.get("letter_box", "0") != "0",
        "heads": builder.heads,
    }
    graphs = {NETWORK: Graph(builder.input, tuple(builder.outputs))}
    return write_model_folder(out, KIND, graphs, settings, suffixes=suffixes)


def _class_names(cfg: Path, given: Path | None, classes: int) -> list[str]:
    if given:
        names = read_lines(given)
        if len(names) != classes:
            raise InputError(f"{given}: it has {len(names)} names, and {cfg.name} has {classes} classes")
        return names
    fitting = [names for names in map(read_lines, files_in(cfg.parent, ".names")) if len(names) == classes]
    return fitting[0] if len(fitting) == 1 else [str(label) for label in range(classes)]


class _Builder:
    input: Node
    classes: int

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.outputs: list[Node] = []
        self.heads: list[dict[str, Any]] = []
        self._layers: list[Node] = []

    def add(self, section: Section) -> None:
        if not hasattr(self, "input"):
            shape = (1, section.whole("channels", 3, most=3), section.whole("height"), section.whole("width"))
            self.input = Node("input", (), shape)
            return
        node = self._layer(section, self._layers[-1] if self._layers else self.input)
        if min(node.shape) < 1:
            raise ValueError("the image has shrunk to nothing here")
        self._layers.append(node)

    def _layer(self, section: Section, last: Node) -> Node:
        match section.name:
            case "convolutional" | "conv":
                return _activate(self._conv(section, last), section.options.get("activation", "logistic"))
            case "maxpool" | "max":
                stride = section.whole("stride", 1)
                size = section.whole("size", stride)
                padding = section.whole("padding", size - 1, least=0)
                before, after = padding // 2, padding - padding // 2
                return graph.pool("max_pool", last, Window(*((n, n) for n in (size, stride, before, after))))
            case "avgpool" | "avg":
                return Node("global_avg_pool", (last,), (*last.shape[:2], 1, 1))
            case "upsample":
                stride = section.whole("stride", 2, most=32)
                return Node("resize", (last,), (*last.shape[:2], *(stride * n for n in last.shape[2:])))
            case "route":
                return self._route(section)
            case "shortcut":
                for other in self._earlier(section, "from"):
                    if other.shape != last.shape:
                        raise ValueError("adding layers of different shapes is not supported")
                    last = graph.binary("add", last, other)
                return _activate(last, section.options.get("activation", "linear"))
            case "scale_channels":
                return graph.binary("mul", self._earlier(section, "from")[0], last)
            case "dropout":
                return last
            case "yolo":
                self._head(section, last)
                return last
        raise ValueError("this kind of layer is not supported")

    def _conv(self, section: Section, source: Node) -> Node:
        filters, size, groups = section.whole("filters"), section.whole("size", 1), section.whole("groups", 1)
        stride, dilation = section.whole("stride", 1), section.whole("dilation", 1)
        if source.shape[1] % groups or filters % groups:
            raise ValueError(f"groups={groups} does not divide the channels")
        for key in ("stride_x", "stride_y", "antialiasing", "share_index", "xnor", "binary"):
            if key in section.options:
                raise ValueError(f"{key} is not supported")
        padding = dilation * (
            size // 2 if section.whole("pad", 0, least=0) else section.whole("padding", 0, least=0)
        )
        bias, scale = self.weights.take(filters), np.ones(filters, np.float32)
        if section.whole("batch_normalize", 0, least=0):
            gain, mean, variance = self.weights.take(3, filters)
            scale = gain / np.sqrt(np.maximum(variance, 0) + _NORM_EPSILON)
            bias = bias - scale * mean
        weight = (
            self.weights.take(filters, source.shape[1] // groups, size, size) * scale[:, None, None, None]
        )
        window = Window(*((n, n) for n in (size, stride, padding, padding, dilation)))
        return graph.conv(source, weight, bias, window)

    def _route(self, section: Section) -> Node:
        parts, groups = self._earlier(section, "layers"), section.whole("groups", 1)
        if len({part.shape[2:] for part in parts}) > 1:
            raise ValueError("these layers differ in size. Are the width and the height multiples of 32?")
        if groups > 1:
            group = section.whole("group_id", 0, least=0, most=groups - 1)
            parts = [
                graph.channel_slice(p, group * (p.shape[1] // groups), p.shape[1] // groups) for p in parts
            ]
        return graph.concat(parts) if len(parts) > 1 else parts[0]

    def _earlier(self, section: Section, key: str) -> list[Node]:
        indices = [int(index) for index in section.numbers(key)]
        if not all(-len(self._layers) <= index < len(self._layers) for index in indices):
            raise ValueError(f"{key} names a layer that does not come before this one")
        return [self._layers[index] for index in indices]

    def _head(self, section: Section, source: Node) -> None:
        sizes, classes = section.numbers("anchors"), section.whole("classes", 20)
        anchors = list(zip(sizes[::2], sizes[1::2], strict=False))
        mask = [int(n) for n in section.numbers("mask")] if "mask" in section.options else range(len(anchors))
        if not all(0 <= index < len(anchors) for index in mask):
            raise ValueError("mask names an anchor that is not there")
        if self.heads and classes != self.classes:
            raise ValueError(f"classes={classes}, but an earlier [yolo] has {self.classes}")
        if source.shape[1] != len(mask) * (5 + classes):
            raise ValueError(
                f"classes={classes} needs filters={len(mask) * (5 + classes)} in the layer before"
            )
        if section.whole("new_coords", 0, least=0):
            raise ValueError("new_coords is not supported")
        self.classes = classes
        self.outputs.append(source)
        self.heads.append(
            {"anchors": [anchors[i] for i in mask], "scale_xy": section.numbers("scale_x_y", "1")[0]}
        )


def _activate(node: Node, name: str) -> Node:
    if name in _ACTIVATIONS:
        return graph.unary(_ACTIVATIONS[name], node)
    match name:
        case "linear":
            return node
        case "leaky":
            return graph.unary("leaky_relu", node, 0.1)
        case "swish":
            return graph.silu(node)
    raise ValueError(f"activation={name} is not supported")
