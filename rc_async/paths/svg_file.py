"""A path as a drawing."""

import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import svgelements as svg

from hal.errors import InputError
from hal.files.text_file import read_text
from rc_async.geometry.arena import Floats
from rc_async.paths.limits import LARGEST_FILE_MB, MOST_POINTS, check_point_count

_POINTS_ACROSS = 200
"""About 2.5 px apart in a picture 640 wide."""
_MOST_ELEMENTS = 10_000
_SHOWN_ONLY_BY_REFERENCE = ("symbol", "marker", "mask")
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"

_Cubic = tuple[complex, complex, complex, complex]


def read_svg_path(file: Path) -> Floats:
    """Close points along every outline, in the file's order and at any scale. Each corner is one of them."""
    try:
        drawing = svg.SVG.parse(io.BytesIO(_prepared(file)), reify=False, on_error="raise")
        with np.errstate(all="raise", under="ignore"):
            outlines = [_control_points(shape) for shape in _visible_shapes(drawing)]
    except InputError:
        raise
    except ElementTree.ParseError as error:
        raise InputError(f"{file}: not valid SVG: {error}") from None
    except RecursionError:
        raise InputError(f"{file}: its groups are nested too deeply, or a clone contains itself") from None
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
    ):  # svgelements has no errors of its own.
        raise InputError(
            f"{file}: not valid SVG: a shape's coordinates or transform cannot be read"
        ) from None
    curves = np.concatenate([np.empty((0, 4, 2)), *outlines])
    check_point_count(len(curves), file)
    if not (len(curves) and np.abs(curves).max() < 1e12 and np.ptp(curves, axis=(0, 1)).any()):
        raise InputError(f"{file}: it shows no line or shape to follow. Convert any text to paths first.")
    return _sampled(_joined(curves), file)


def _prepared(file: Path) -> bytes:
    """ElementTree loads no external entity, and limits how far internal ones expand."""
    root = ElementTree.fromstring(read_text(file, LARGEST_FILE_MB).lstrip())
    if _name(root) != "svg":
        raise InputError(f"{file}: not valid SVG: its outermost element is not <svg>")
    _check_size(root, file)
    # svgelements would draw these where they are defined.
    for parent in list(root.iter()):
        for index, child in enumerate(parent):
            if _name(child) in _SHOWN_ONLY_BY_REFERENCE:
                parent[index] = ElementTree.Element("defs")
                parent[index].append(child)
    return bytes(ElementTree.tostring(root))


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _check_size(root: ElementTree.Element, file: Path) -> None:
    """Before svgelements takes its time over it. A clone counts as often as it is used."""
    by_reference = {f"#{element.get('id')}": element for element in root.iter()}
    waiting, element_count, point_count = [root], 0, 0
    while waiting:
        element = waiting.pop()
        waiting += element
        original = by_reference.get(element.get("href") or element.get(_XLINK_HREF) or "")
        if _name(element) == "use" and original is not None:
            waiting.append(original)
        element_count += 1
        if element_count > _MOST_ELEMENTS:
            raise InputError(
                f"{file}: it has more than the limit of {_MOST_ELEMENTS:,} elements, with clones"
            )
        numbers = svg.REGEX_FLOAT.finditer(element.get("d") or element.get("points") or "")
        point_count += len(list(itertools.islice(numbers, 2 * MOST_POINTS + 2))) // 2
        check_point_count(point_count, file)


def _visible_shapes(drawing: svg.SVG) -> list[svg.Shape]:
    shapes = [
        shape
        for shape in drawing.elements()
        if isinstance(shape, svg.Shape)
        and shape.values.get("visibility") not in ("hidden", "collapse")
        and (_paints(shape.stroke) or _paints(shape.fill))
    ]
    return shapes[1:] if len(shapes) > 1 and _is_background(shapes[0], drawing) else shapes


def _paints(colour: svg.Color | None) -> bool:
    return colour is not None and colour.value is not None


def _is_background(shape: svg.Shape, drawing: svg.SVG) -> bool:
    """A rectangle with no outline that fills the page, as many editors export."""
    if not isinstance(shape, svg.Rect) or _paints(shape.stroke) or not (box := shape.bbox()):
        return False
    left, top, right, bottom = box
    return bool((right - left) * (bottom - top) > 0.98 * drawing.width * drawing.height)


def _control_points(shape: svg.Shape) -> Floats:
    """Its outline as cubic Bézier curves, which stay exact under any transform."""
    cubics = [cubic for segment in shape.segments(transformed=False) for cubic in _cubics(segment)]
    points = np.array(cubics, complex).view(float).reshape(-1, 4, 2)
    matrix = shape.transform
    linear = np.array([[matrix.a, matrix.b], [matrix.c, matrix.d]], float)
    return np.asarray(points @ linear + np.array([matrix.e, matrix.f], float))


def _cubics(segment: svg.PathSegment) -> Iterator[_Cubic]:
    if isinstance(segment, svg.Move):
        return
    start, end = complex(segment.start), complex(segment.end)
    if isinstance(segment, svg.CubicBezier):
        yield start, complex(segment.control1), complex(segment.control2), end
    elif isinstance(segment, svg.QuadraticBezier):
        control = complex(segment.control)
        yield start, (start + 2 * control) / 3, (end + 2 * control) / 3, end
    elif isinstance(segment, svg.Arc) and segment.sweep:
        for curve in segment.as_cubic_curves():
            yield from _cubics(curve)
    else:
        yield start, (2 * start + end) / 3, (start + 2 * end) / 3, end


def _joined(curves: Floats) -> Floats:
    """A straight line leads from the end of each outline to the start of the next."""
    ends, starts = curves[:-1, 3], curves[1:, 0]
    gaps = np.flatnonzero((ends != starts).any(axis=1))
    return np.insert(curves, gaps + 1, np.linspace(ends[gaps], starts[gaps], 4, axis=1), axis=0)


def _sampled(curves: Floats, file: Path) -> Floats:
    extent = np.ptp(_along(curves[:, None], np.linspace(0, 1, 5)), axis=(0, 1)).max()
    lengths = np.linalg.norm(np.diff(curves, axis=1), axis=2).sum(axis=1)
    # Rounding leaves specks where outlines close, whose directions would be false corners.
    counts = np.where(lengths > 1e-4 * extent, np.ceil(lengths / extent * _POINTS_ACROSS), 0).astype(int)
    if counts.sum() >= MOST_POINTS:
        raise InputError(
            f"{file}: its lines are too long: {lengths.sum() / extent:,.0f} times its size. Simplify it."
        )
    owners = np.repeat(np.arange(len(curves)), counts)
    shares = (np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) / counts[owners]
    return np.concatenate([_along(curves[owners], shares), curves[-1:, 3]])


def _along(curves: Floats, shares: Floats) -> Floats:
    t = shares[:, None]
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
    return np.asarray((weights * curves).sum(axis=-2))
