"""Stand-ins with the exports' own shapes and metadata: a red 32 px cell is a car, and a blue one a ball."""

import json
import zipfile

import flatbuffers
import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

from hal.detectors.loading import load_box_detector, load_detector
from hal.errors import InputError
from hal.graphs import graph
from hal.graphs.tflite_writer import to_tflite
from hal.runtimes.choice import open_runtime

HEIGHT, WIDTH, PLACES = 128, 160, 20
NAMES = {0: "toy car", 1: "ballón"}


def cell_boxes(normalised):
    rows, columns = np.mgrid[: HEIGHT // 32, : WIDTH // 32]
    boxes = np.stack([32 * columns + 16, 32 * rows + 16, 0 * rows + 40, 0 * rows + 20])[None]
    return (boxes / (np.reshape([WIDTH, HEIGHT] * 2, (4, 1, 1)) if normalised else 1)).astype(np.float32)


def colour_weights():
    weights = np.zeros((6, 3, 32, 32), np.float32)
    weights[4:] = np.reshape([[1, -1, 0], [0, -1, 1]], (2, 3, 1, 1)) / 32**2
    return weights


def cell_offsets(normalised):
    return np.pad(cell_boxes(normalised), [(0, 0), (0, 2), (0, 0), (0, 0)])


def save_onnx(path, nodes, constants, metadata, input_shape=(1, 3, HEIGHT, WIDTH), dtype=np.float32):
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    ports = [[helper.make_tensor_value_info(*port)] for port in [("x", kind, input_shape), ("y", kind, None)]]
    tensors = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    model = helper.make_model(helper.make_graph(nodes, "yolo", *ports, tensors))
    model.opset_import[0].version, model.ir_version = 13, 8
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


def write_onnx(
    path, *, names=NAMES, normalised=False, transposed=False, dtype=np.float32, batch=1, int8=False
):
    constants = {
        "w": colour_weights().astype(dtype),
        "b": cell_offsets(normalised).astype(dtype),
        "s": [1, 6, -1],
    }
    nodes = [
        helper.make_node("Conv", ["dq" if int8 else "x", "w"], ["c"], strides=[32, 32]),
        helper.make_node("Add", ["c", "b"], ["a"]),
        helper.make_node("Reshape", ["a", "s"], ["r"]),
        helper.make_node("Transpose", ["r"], ["y"], perm=[0, 2, 1] if transposed else [0, 1, 2]),
    ]
    if int8:
        constants |= {"scale": np.float32(1 / 255), "zero": np.int8(-128)}
        nodes.insert(0, helper.make_node("QuantizeLinear", ["x", "scale", "zero"], ["q"]))
        nodes.insert(1, helper.make_node("DequantizeLinear", ["q", "scale", "zero"], ["dq"]))
    metadata = {"names": str(names), "task": "detect", "args": "{'nms': False}"} if names else {}
    return save_onnx(path, nodes, constants, metadata, (batch, 3, HEIGHT, WIDTH), dtype)


def write_constant(path, output, metadata, input_shape=(1, 3, HEIGHT, WIDTH)):
    nodes = [
        helper.make_node("ReduceMean", ["x"], ["mean"], keepdims=0),
        helper.make_node("Mul", ["mean", "tiny"], ["nothing"]),
        helper.make_node("Add", ["nothing", "output"], ["y"]),
    ]
    return save_onnx(
        path, nodes, {"tiny": np.float32(1e-9), "output": np.float32(output)}, metadata, input_shape
    )


def write_tflite(path, *, integers=None, as_json=True):
    source = graph.Node("input", (), (1, 3, HEIGHT, WIDTH))
    cells = graph.conv(source, colour_weights(), np.zeros(6, np.float32), graph.Window((32, 32), (32, 32)))
    flat = graph.Node(
        "flatten", (graph.binary("add", cells, cell_offsets(normalised=True)),), (1, 6 * PLACES)
    )
    model = schema.ModelT.InitFromPackedBuf(to_tflite(graph.Graph(source, (flat,))))
    body = model.subgraphs[0]
    body.tensors[-1].shape, body.tensors[-2].shape = [1, 6, PLACES], [3]
    model.buffers[body.tensors[-2].buffer].data = np.array([1, 6, PLACES], np.int32).view(np.uint8)
    if integers:
        quantise_ends(model, integers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    path.write_bytes(builder.Output())
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        metadata = {"names": NAMES, "task": "detect", "end2end": False}
        archive.writestr("metadata.json", json.dumps(metadata) if as_json else str(metadata))
    return path


def quantise_ends(model, integers):
    body = model.subgraphs[0]
    scaling = schema.QuantizationParametersT(scale=[1 / 255], zeroPoint=[-128 if integers == "INT8" else 0])
    inner = [body.inputs[0], body.outputs[0]]
    outer = [len(body.tensors), len(body.tensors) + 1]
    for index in inner:
        kind, shape = getattr(schema.TensorType, integers), body.tensors[index].shape
        body.tensors.append(schema.TensorT(shape=shape, type=kind, quantization=scaling, name=f"q{index}"))
    first = len(model.operatorCodes)
    for code in (schema.BuiltinOperator.DEQUANTIZE, schema.BuiltinOperator.QUANTIZE):
        model.operatorCodes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
    body.operators.insert(0, schema.OperatorT(opcodeIndex=first, inputs=outer[:1], outputs=inner[:1]))
    body.operators.append(schema.OperatorT(opcodeIndex=first + 1, inputs=inner[1:], outputs=outer[1:]))
    body.inputs, body.outputs = outer[:1], outer[1:]


def write_ir(folder):
    open_runtime("openvino")  # It turns the telemetry off before the import.
    import openvino

    (folder / "best_openvino_model").mkdir()
    model = openvino.Core().read_model(write_onnx(folder / "source.onnx", names=None))
    openvino.save_model(model, folder / "best_openvino_model/best.xml")
    text = "task: detect\r\nnames:\r\n  0: toy car\r\n  1: ballón\r\n"
    (folder / "best_openvino_model/metadata.yaml").write_text(text, encoding="utf-8-sig", newline="")
    return folder / "best_openvino_model"


EXPORTS = {
    "onnx": (None, lambda folder: write_onnx(folder / "Best Ü.ONNX")),
    "onnx in a folder": ("openvino", lambda folder: write_onnx(folder / "best.onnx").parent),
    "normalised": (None, lambda folder: write_onnx(folder / "best.onnx", normalised=True)),
    "transposed": (None, lambda folder: write_onnx(folder / "best.onnx", transposed=True)),
    "half": (None, lambda folder: write_onnx(folder / "best.onnx", dtype=np.float16)),
    "quantised onnx": (None, lambda folder: write_onnx(folder / "best.onnx", int8=True)),
    "any batch": (None, lambda folder: write_onnx(folder / "best.onnx", batch="batch")),
    "ir": (None, write_ir),
    "old metadata": (None, lambda folder: write_tflite(folder / "best.tflite", as_json=False)),
    **{
        f"tflite {integers} {runtime}": (
            runtime,
            lambda f, i=integers: write_tflite(f / "a.tflite", integers=i),
        )
        for integers in (None, "INT8", "UINT8")
        for runtime in ("litert", "openvino")
    },
}


def scene():
    """It is halved and gets 32 px borders above and below, so that its 64 px squares fill cells."""
    image = np.zeros((128, 320, 3), np.uint8)
    image[:64, 192:256, 2] = 230
    image[64:, :64, 0] = 153
    return image


@pytest.mark.parametrize("export", EXPORTS)
def test_every_form_of_export_gives_the_same_boxes(export, tmp_path):
    runtime, write = EXPORTS[export]
    detector = load_box_detector(write(tmp_path), open_runtime(runtime))
    assert detector.class_names == ("toy car", "ballón")
    car, ball = detector.detect_all(scene(), 0.25)
    assert (car.label, ball.label) == (0, 1)
    assert (car.score, ball.score) == pytest.approx((0.9, 0.6), abs=0.01)
    assert (car.x, car.y, car.width, car.height) == pytest.approx((223.5, 31.5, 80, 40), abs=0.7)
    assert (ball.x, ball.y) == pytest.approx((31.5, 95.5), abs=0.7)
    assert detector.detect_all(np.zeros((50, 33, 3), np.uint8), 0.25) == []


def test_the_class_is_chosen_by_name_or_number(tmp_path):
    path = write_onnx(tmp_path / "best.onnx")
    choices = {None: 0, "BALLÓN": 1, "1": 1, "toy car": 0}
    for name, label in choices.items():
        assert load_detector(path, open_runtime(), name).detect(scene()).label == label
    with pytest.raises(InputError, match="Did you mean 'toy car'"):
        load_detector(path, open_runtime(), "toycar")


def test_classes_without_names_are_numbered(tmp_path):
    detector = load_box_detector(write_onnx(tmp_path / "best.onnx", names=None), open_runtime())
    assert detector.class_names == ("0", "1")


def test_overlapping_boxes_of_a_class_merge_and_a_free_size_is_640(tmp_path):
    output = np.zeros((1, 6, 8400))
    output[0, :, :3] = np.transpose(
        [[100, 180, 40, 40, 0.9, 0], [104, 180, 40, 40, 0.8, 0], [100, 180, 40, 40, 0, 0.7]]
    )
    path = write_constant(tmp_path / "a.onnx", output, {"names": str(NAMES)}, ("batch", 3, "height", "width"))
    found = load_box_detector(path, open_runtime()).detect_all(np.zeros((480, 640, 3), np.uint8), 0.25)
    assert [(round(box.x, 1), round(box.y, 1), box.label) for box in found] == [
        (99.5, 99.5, 0),
        (99.5, 99.5, 1),
    ]


def test_an_export_with_nms_inside(tmp_path):
    output = np.zeros((1, 300, 6))
    output[0, 0] = [10, 40, 30, 50, 0.8, 1]
    path = write_constant(tmp_path / "a.onnx", output, {"names": str(NAMES), "args": "{'nms': True}"})
    (ball,) = load_box_detector(path, open_runtime()).detect_all(scene(), 0.25)
    assert (ball.x, ball.y, ball.width, ball.height, ball.label) == pytest.approx((39.5, 25.5, 40, 20, 1))


@pytest.mark.parametrize(
    ("task", "extra"),
    [("pose", [90, 70, 0.9]), ("pose", [0.6, 0.5]), ("segment", [-0.4, 0.02]), ("obb", [0.3])],
    ids=["keypoints", "normalised keypoints", "mask weights", "angle"],
)
def test_what_follows_the_classes_is_never_read_as_a_score(task, extra, tmp_path):
    output = np.tile(np.reshape([80, 64, 40, 20, 0.001, *extra], (1, -1, 1)), 420)
    path = write_constant(tmp_path / "a.onnx", output, {})
    with pytest.raises(InputError, match=r"a\.onnx: it names no classes.*keypoints.*metadata\.yaml"):
        load_detector(path, open_runtime())
    (tmp_path / "metadata.yaml").write_text(f"task: {task}\nnames: [person]")
    assert load_detector(path, open_runtime()).detect(scene()) is None


@pytest.mark.parametrize("end_to_end", [False, True])
def test_an_oriented_box_gives_the_upright_box_around_it(end_to_end, tmp_path):
    table = np.zeros((1, 420, 7), np.float32)
    table[0, 5] = [20, 45, 20, 10, *([0.8, 1] if end_to_end else [0, 0.8]), np.pi / 2]
    metadata = {"names": str(NAMES), "task": "obb", "end2end": str(end_to_end)}
    path = write_constant(tmp_path / "a.onnx", table if end_to_end else table.mT, metadata)
    if end_to_end:  # As YOLO26 does, it slices the table into columns, and gathers the best rows of each.
        model = onnx.load(path)
        body = model.graph
        body.node[-1].output[0] = "table"
        for name, start, end in [("box", 0, 4), ("rest", 4, 7)]:
            rows = np.broadcast_to(np.arange(300)[:, None], (1, 300, end - start))
            constants = {
                f"{name} start": [start],
                f"{name} end": [end],
                f"{name} axis": [2],
                f"{name} rows": rows,
            }
            body.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in constants.items())
            *bounds, indices = constants
            body.node.append(helper.make_node("Slice", ["table", *bounds], [f"every {name}"]))
            body.node.append(helper.make_node("GatherElements", [f"every {name}", indices], [name], axis=1))
        body.node.append(helper.make_node("Concat", ["box", "rest"], ["y"], axis=2))
        onnx.save(model, path)
    (ball,) = load_box_detector(path, open_runtime()).detect_all(scene(), 0.25)
    found = ball.x, ball.y, ball.width, ball.height, ball.label
    assert found == pytest.approx((39.5, 25.5, 20, 40, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("shape", "metadata", "cause"),
    [
        ((1, 1000), {}, "classifier"),
        ((1, 2), {"names": str(NAMES), "task": "classify"}, "'classify', which gives no boxes"),
        ((1, 300, 57), {}, "classes are unknown"),
        ((1, 4, 420), {}, "wrong shape"),
        ((1, 84, 420), {"names": str(NAMES)}, r"4 \+ 2"),
        ((1, 1260, 85), {}, "YOLOv5"),
        ((1, 6, 420), {"names": "{0: "}, "metadata"),
    ],
)
def test_other_networks_are_refused(shape, metadata, cause, tmp_path):
    with pytest.raises(InputError, match=rf"a\.onnx.*{cause}"):
        load_detector(write_constant(tmp_path / "a.onnx", np.zeros(shape), metadata), open_runtime())


def test_paths_that_are_not_one_model_are_explained(tmp_path):
    with pytest.raises(InputError, match="no such model"):
        load_detector(tmp_path / "absent", open_runtime())
    (tmp_path / "best.pt").touch()
    for path in (tmp_path, tmp_path / "best.pt"):
        with pytest.raises(InputError, match="exported first"):
            load_detector(path, open_runtime())
    write_onnx(tmp_path / "a.onnx")
    with pytest.raises(InputError, match="LiteRT reads only"):
        load_detector(tmp_path, open_runtime("litert"))
    write_onnx(tmp_path / "b.onnx")
    with pytest.raises(InputError, match=r"a\.onnx, b\.onnx"):
        load_detector(tmp_path, open_runtime())
