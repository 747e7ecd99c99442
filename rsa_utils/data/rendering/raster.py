"""A z-buffer that needs no display: which triangle is seen at each pixel."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True)
def nearest_triangles(triangles: np.ndarray, size: int) -> np.ndarray:
    """Find the nearest triangle at the centre of each pixel, under parallel projection.

    `triangles` is (triangle, corner, xyz). The frame spans -0.5 to 0.5, with x to the right,
    y up and z towards the viewer. Returns (size, size) indices, -1 where there is no triangle.

    >>> corners = np.array([[[-0.5, 0.5, 0], [0.4, 0.5, 0], [-0.5, -0.4, 0]]])
    >>> nearest_triangles(corners, 2).tolist()
    [[0, -1], [-1, -1]]
    """
    seen = np.full((size, size), -1, np.int32)
    nearest = np.full((size, size), -np.inf)
    middle = (size - 1) / 2
    for index in range(len(triangles)):
        t = triangles[index]
        x0, x1, x2 = middle + size * t[0, 0], middle + size * t[1, 0], middle + size * t[2, 0]
        y0, y1, y2 = middle - size * t[0, 1], middle - size * t[1, 1], middle - size * t[2, 1]
        area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        if area == 0:
            continue
        left, right = int(np.ceil(min(x0, x1, x2))), int(np.floor(max(x0, x1, x2)))
        top, bottom = int(np.ceil(min(y0, y1, y2))), int(np.floor(max(y0, y1, y2)))
        for y in range(max(top, 0), min(bottom + 1, size)):
            for x in range(max(left, 0), min(right + 1, size)):
                # Barycentric weights: none is negative exactly when the pixel is inside.
                w0 = ((x1 - x) * (y2 - y) - (x2 - x) * (y1 - y)) / area
                w1 = ((x2 - x) * (y0 - y) - (x0 - x) * (y2 - y)) / area
                w2 = ((x0 - x) * (y1 - y) - (x1 - x) * (y0 - y)) / area
                depth = w0 * t[0, 2] + w1 * t[1, 2] + w2 * t[2, 2]
                if min(w0, w1, w2) >= 0 and depth > nearest[y, x]:
                    nearest[y, x], seen[y, x] = depth, index
    return seen
