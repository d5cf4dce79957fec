"""A z-buffer."""

import numba
import numpy as np

from appliance.core.skeleton import Floats, Ints
from appliance.simulation.rendering.meshes import Mesh
from appliance.vision.depth.lens import Lens

_NEAREST = 0.02  # metres


class Canvas:
    """What a perfect camera sees. `view` takes the room's points to the camera's."""

    def __init__(self, lens: Lens, view: Floats) -> None:
        self.lens, self.view = lens, view
        self.nearness: Floats = np.zeros((lens.height, lens.width), np.float32)  # 1 / depth

    def draw(self, mesh: Mesh, placement: Floats | None = None) -> None:
        matrix = self.view if placement is None else self.view @ placement
        _fill(self.nearness, mesh.vertices, mesh.faces, matrix, float(self.lens.focal))


@numba.njit(cache=True, fastmath=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _fill(nearness: Floats, vertices: Floats, faces: Ints, matrix: Floats, focal: float) -> None:
    """Edges are tested in homogeneous pixels, so nothing need be cut off behind the camera."""
    height, width = nearness.shape
    points = np.empty((len(vertices), 5))  # column * z, row * z, z, column, row
    for n in range(len(vertices)):
        for axis in range(3):
            points[n, axis] = matrix[axis, 3]
            for other in range(3):
                points[n, axis] += matrix[axis, other] * vertices[n, other]
        for axis, size in enumerate((width, height)):
            points[n, axis] = (size - 1) / 2 * points[n, 2] - focal * points[n, axis]
            points[n, 3 + axis] = points[n, axis] / max(points[n, 2], _NEAREST)
    edges = np.empty((3, 3))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        if max(points[a, 2], points[b, 2], points[c, 2]) < _NEAREST:
            continue
        left, right, top, bottom = 0, width - 1, 0, height - 1
        if min(points[a, 2], points[b, 2], points[c, 2]) > _NEAREST:
            left = max(left, int(np.ceil(min(points[a, 3], points[b, 3], points[c, 3]))))
            right = min(right, int(np.floor(max(points[a, 3], points[b, 3], points[c, 3]))))
            top = max(top, int(np.ceil(min(points[a, 4], points[b, 4], points[c, 4]))))
            bottom = min(bottom, int(np.floor(max(points[a, 4], points[b, 4], points[c, 4]))))
        if left > right or top > bottom:
            continue
        for n, (p, q) in enumerate(((b, c), (c, a), (a, b))):
            edges[n, 0] = points[p, 1] * points[q, 2] - points[p, 2] * points[q, 1]
            edges[n, 1] = points[p, 2] * points[q, 0] - points[p, 0] * points[q, 2]
            edges[n, 2] = points[p, 0] * points[q, 1] - points[p, 1] * points[q, 0]
        volume = edges[0, 0] * points[a, 0] + edges[0, 1] * points[a, 1]
        volume += edges[0, 2] * points[a, 2]
        if volume > -1e-9:  # it faces away
            continue
        slope = (edges[0, 0] + edges[1, 0] + edges[2, 0]) / volume
        for row in range(top, bottom + 1):
            first, last, start = float(left), float(right), 0.0
            for n in range(3):
                level = edges[n, 1] * row + edges[n, 2]
                start += level / volume
                if edges[n, 0] < 0:
                    first = max(first, -level / edges[n, 0])
                elif edges[n, 0] > 0:
                    last = min(last, -level / edges[n, 0])
                elif level > 0:
                    last = -1.0
            if first <= last:
                for column in range(np.uint64(np.ceil(first)), np.uint64(last + 1)):
                    nearness[row, column] = max(nearness[row, column], start + slope * column)
