"""Writes the renderer's bodies from `anny` (NAVER, Apache-2.0), which is on MakeHuman's CC0 mesh.

The file is committed, so that rendering needs neither `anny` nor PyTorch.
"""

import anny
import numpy as np
import torch

from appliance.core.skeleton import JOINT_COUNT
from appliance.core.skeleton import Joint as J
from appliance.simulation.rendering.bodies import SHAPE_COUNT, SHAPES_FILE

_ARM = ("upperarm01", "lowerarm01", "wrist", "finger3-1")
_LEG = ("upperleg01", "lowerleg01", "foot", "toe3-1")
# The bone that starts nearest to each of our joints.
_LANDMARKS = ["root", "root", "neck01", "head"]
_LANDMARKS += [f"{bone}.{side}" for limb in (_ARM, _LEG) for side in "LR" for bone in limb]
# A part is named after the joint at its far end. A bone that is not listed goes with its parent.
_PARTS = {"root": J.HIP_CENTER, "spine03": J.SHOULDER_CENTER, "neck02": J.HEAD}
for _side, _arm, _leg in (("L", J.SHOULDER_LEFT, J.HIP_LEFT), ("R", J.SHOULDER_RIGHT, J.HIP_RIGHT)):
    _PARTS |= {f"{bone}.{_side}": J(_arm + n) for n, bone in enumerate(("shoulder01", *_ARM[:3]))}
    _PARTS |= {f"{bone}.{_side}": J(_leg + n) for n, bone in enumerate(_LEG[:3], 1)}
_RANGES = {"age": (0.4, 1.0), "height": (0.25, 0.6)}  # the rest go from 0 to 1
_TO_OUR_AXES = np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])


def main() -> None:
    model = anny.Anny(topology="notoes_collapse10pc").to(dtype=torch.float32)
    rng = np.random.default_rng(0)
    traits = {
        name: torch.tensor(rng.uniform(*_RANGES.get(name, (0, 1)), SHAPE_COUNT)).float()
        for name in model.phenotype_labels
    }
    rest = model(phenotype_kwargs=traits)
    landmarks = rest["rest_bone_heads"][:, [model.bone_labels.index(n) for n in _LANDMARKS]]
    parts: list[int] = []
    for name, parent in zip(model.bone_labels, model.bone_parents, strict=True):
        parts.append(_PARTS[name] if name in _PARTS else parts[parent])
    of_bone = np.eye(JOINT_COUNT)[parts][model.vertex_bone_indices.numpy()]
    weights = np.einsum("vb,vbp->vp", model.vertex_bone_weights.numpy(), of_bone)
    np.savez_compressed(
        SHAPES_FILE,
        vertices=np.rint(1000 * rest["rest_vertices"].numpy() @ _TO_OUR_AXES).astype(np.int16),
        landmarks=np.rint(1000 * landmarks.numpy() @ _TO_OUR_AXES).astype(np.int16),
        faces=model.faces.numpy().astype(np.int16),
        weights=weights.astype(np.float16),
    )


if __name__ == "__main__":
    main()
