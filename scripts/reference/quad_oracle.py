"""The overlap of quadrilaterals by shapely, in float64."""

import numpy as np
import shapely
from torch import Tensor


def _paired(a_rows: Tensor, b_rows: Tensor, aligned: bool) -> tuple[np.ndarray, ...]:
    a, b = (np.asarray(rows, np.float64).reshape(*rows.shape[:-1], 4, 2) for rows in (a_rows, b_rows))
    return np.broadcast_arrays(*((a, b) if aligned else (a[..., :, None, :, :], b[..., None, :, :, :])))


def _areas(corners: np.ndarray) -> np.ndarray:
    return shapely.area(shapely.polygons(corners - corners[..., :1, :]))


def exact_quad_overlap(
    a_rows: Tensor, b_rows: Tensor, *, mode: str = "overlap", aligned: bool = False
) -> np.ndarray:
    """What the overlap calls should return for finite `xyxyxyxy` whose edges do not cross."""
    a, b = _paired(a_rows, b_rows, aligned)
    near = ((a.min(-2) < b.max(-2)) & (b.min(-2) < a.max(-2))).all(-1)
    result = np.zeros(near.shape)
    a, b = a[near] - a[near][:, :1], b[near] - a[near][:, :1]
    # Rounding can make a quadrilateral of no area cross itself, which shapely refuses.
    shared = shapely.area(shapely.intersection(*(shapely.make_valid(shapely.polygons(q)) for q in (a, b))))
    whole = {"overlap": np.ones_like(shared), "iof": _areas(a), "iou": _areas(a) + _areas(b) - shared}[mode]
    result[near] = np.divide(shared, whole, out=np.zeros_like(shared), where=whole > 0)
    return result


def quad_tolerance(a: Tensor, b: Tensor, *, aligned: bool = False) -> np.ndarray:
    """The promised float32 accuracy of each pair's IoU. The aspect is the longer diagonal^2 / area."""
    aspects = []
    for corners in _paired(a, b, aligned):
        squares, areas = ((corners[..., 2:, :] - corners[..., :2, :]) ** 2).sum(-1).max(-1), _areas(corners)
        aspects.append(np.divide(squares, areas, out=np.ones_like(areas), where=areas > 0))
    return 3e-6 + 3e-7 * np.maximum(*aspects)
