import numpy as np
import onnx
from onnx import helper, numpy_helper

from hal.runtimes.choice import open_runtime


class Quantised:
    """Builds a network as ONNX Runtime's quantiser does, and works out in numpy what it must give."""

    def __init__(self):
        self.nodes, self.constants = [], []

    def constant(self, value):
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, kind, *inputs):
        self.nodes.append(helper.make_node(kind, inputs, [f"n{len(self.nodes)}"]))
        return self.nodes[-1].output[0]

    def rounded(self, name, value):
        scale = np.float32((max(value.max(), 0) - min(value.min(), 0)) / 255)
        zero = np.int8(np.rint(-128 - min(value.min(), 0) / scale))
        scaling = self.constant(scale), self.constant(zero)
        name = self.node("DequantizeLinear", self.node("QuantizeLinear", name, *scaling), *scaling)
        return name, ((np.rint(value / scale) + zero).clip(-128, 127) - zero) * scale

    def conv_silu(self, name, value, weights):
        scale = np.float32(0.004)
        kernel = self.node(
            "DequantizeLinear", *map(self.constant, [weights[..., None, None], scale, np.int8(0)])
        )
        name, value = self.rounded(
            self.node("Conv", name, kernel), np.einsum("oi,nihw->nohw", weights * scale, value)
        )
        gate, opening = self.rounded(self.node("Sigmoid", name), 1 / (1 + np.exp(-value)))
        return self.rounded(self.node("Mul", name, gate), value * opening)


def test_an_int8_network_gives_what_its_arithmetic_says(tmp_path):
    rng = np.random.default_rng(0)
    shape = (1, 16, 8, 8)
    tensor = rng.random(shape, np.float32)
    builder = Quantised()
    name, wanted = builder.rounded("x", tensor)
    for _ in range(2):
        inner, change = builder.conv_silu(name, wanted, rng.integers(-127, 128, (16, 16), np.int8))
        name, wanted = builder.rounded(builder.node("Add", name, inner), wanted + change)
    ports = ([helper.make_tensor_value_info(port, onnx.TensorProto.FLOAT, shape)] for port in ("x", name))
    model = helper.make_model(helper.make_graph(builder.nodes, "int8", *ports, builder.constants))
    model.opset_import[0].version, model.ir_version = 13, 8
    onnx.save(model, tmp_path / "int8.onnx")
    (found,) = open_runtime().load(tmp_path / "int8.onnx")(tensor)
    assert np.abs(found - wanted).mean() < 1e-3
