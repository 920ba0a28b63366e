"""The `convert` command."""

from pathlib import Path

from hal.errors import InputError


def convert(
    model: Path,
    /,
    *,
    out: Path,
    cfg: Path | None = None,
    weights: Path | None = None,
    names: Path | None = None,
) -> None:
    """Turn a Darknet model, such as YOLOv3-Tiny, into a model folder for `--model`.

    Parameters
    ----------
    model
        The .cfg file, the .weights file, or the folder that holds them.
    out
        The model folder to write.
    cfg
        The .cfg file, if it is not beside the weights.
    weights
        The .weights file, if it is not beside the .cfg.
    names
        Class names, one a line. Default: the .names file beside the .cfg.
    """
    from hal.detectors.yolo.darknet_convert import convert_darknet
    from hal.detectors.yolo.files import DARKNET_SUFFIXES, model_file, partner
    from hal.graphs.folder_writer import SUFFIXES

    file = model_file(model, DARKNET_SUFFIXES[::-1] if weights else DARKNET_SUFFIXES)
    if file.suffix.lower() not in DARKNET_SUFFIXES:
        raise InputError(f"{file}: only Darknet models need converting. Give this one to --model as it is.")
    cfg, weights = cfg or partner(file, ".cfg"), weights or partner(file, ".weights")
    folder = convert_darknet(cfg, weights, out, names)
    classes = folder.setting("class_names")
    print(
        f"Wrote {out}. Its classes ({len(classes)}): {', '.join(classes[:10])}{', …' * (len(classes) > 10)}"
    )
    if ".onnx" not in SUFFIXES:
        print("It has no ONNX file, which only the NCS2 needs. Writing one takes the 'train' extra.")
