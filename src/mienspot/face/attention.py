"""Google's attention mesh on LiteRT, which lacks its three custom operators.

The graph is split at those operators into a trunk and three attention heads (lips and both eyes), and the
operators are in `attention_operators`. Tensor and operator indices are fixed by the model's SHA-256.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from mienspot.core.arrays import Floats, Ints, Pixels
from mienspot.core.landmarks import MESH_VERTEX_COUNT, SURFACE_VERTEX_COUNT
from mienspot.face.attention_operators import compute_window, sample_window, write_vertices
from mienspot.face.model_store import MESH_MODEL, read_model
from mienspot.face.network import Network

_TRUNK_OPERATORS = [*range(192), 698, 699, 700, 706]
_TRUNK_OUTPUTS = [719, 710, 35, 169]  # vertices, presence logit, feature map, last hidden layer
_WINDOW_OPERATORS = [192, 193, 194]
_HEAD_OPERATORS = [*range(198, 688), 690, 693, 694, 697]
_HEAD_INPUTS = [199, 200, 201]
_HEAD_OUTPUTS = [697, 700, 704, 703, 707]  # lips, two eye contours, two irises
_HEAD_ACTIVATIONS = [341, 603, 343, 605, 345, 609]  # each head's hidden layers of 8×8 and 2×2 pixels
_EYELID_VERTEX_COUNT = 16  # the first vertices of an eye head, whose mean depth the iris takes
_IRISES = np.arange(SURFACE_VERTEX_COUNT, MESH_VERTEX_COUNT).reshape(2, -1)
# Slots of the `SubGraph` table in the TFLite schema.
_INPUTS_SLOT, _OUTPUTS_SLOT, _OPERATORS_SLOT = 6, 8, 10


@dataclass(frozen=True, slots=True)
class _Head:
    """The mesh `vertices` that a head refines, and the two vertices that give its window's rotation."""

    vertices: Ints
    left_vertex: int
    right_vertex: int


def _extract_subgraph(operators: Sequence[int], inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
    """Return the mesh model reduced to `operators`, with the tensors `inputs` and `outputs` as its interface.

    The flatbuffer is patched in place, because repacking it in Python takes tenths of a second.
    """
    content = bytearray(read_model(MESH_MODEL))
    table = schema.Model.GetRootAs(read_model(MESH_MODEL)).Subgraphs(0)._tab
    start = table.Vector(table.Offset(_OPERATORS_SLOT))
    # An element is an offset from its own position, so it grows by 4 bytes for each index that it moves down.
    offsets = [
        struct.unpack_from("<I", content, start + 4 * old_index)[0] + 4 * (old_index - new_index)
        for new_index, old_index in enumerate(operators)
    ]
    struct.pack_into(f"<{1 + len(offsets)}I", content, start - 4, len(offsets), *offsets)
    content += bytes(-len(content) % 4)
    for slot, tensors in ((_INPUTS_SLOT, inputs), (_OUTPUTS_SLOT, outputs)):
        field = table.Pos + table.Offset(slot)
        struct.pack_into("<I", content, field, len(content) - field)
        content += struct.pack(f"<{1 + len(tensors)}i", len(tensors), *tensors)
    return bytes(content)


@cache
def _split_model() -> tuple[bytes, bytes, list[_Head]]:
    """Return the trunk's flatbuffer, the heads' flatbuffer, and each head's window options."""
    graph = schema.Model.GetRootAs(read_model(MESH_MODEL)).Subgraphs(0)
    options = [
        flexbuffers.Loads(graph.Operators(index).CustomOptionsAsNumpy().tobytes())
        for index in _WINDOW_OPERATORS
    ]
    return (
        _extract_subgraph(_TRUNK_OPERATORS, [0], _TRUNK_OUTPUTS),
        _extract_subgraph(_HEAD_OPERATORS, _HEAD_INPUTS, _HEAD_OUTPUTS + _HEAD_ACTIVATIONS),
        [
            _Head(np.array(option["subset_idxs"]), option["left_rotation_idx"], option["right_rotation_idx"])
            for option in options
        ],
    )


class AttentionMesh:
    """The mesh network. An instance must be used by one thread at a time."""

    def __init__(self) -> None:
        trunk, heads, self._heads = _split_model()
        self._trunk_network, self._head_network = Network(trunk), Network(heads)

    def predict_vertices(self, image: Pixels) -> tuple[Floats, float, Floats]:
        """Run the network on an RGB `image` of `INPUT_SIDE` pixels.

        Returns:
            The `(478, 3)` vertices in pixels from the image's corner, the presence logit, and one row of
            hidden activations for each head.
        """
        coarse, presence, features, trunk_hidden = self._trunk_network.run_image(image, black_level=0)
        vertices = np.empty((MESH_VERTEX_COUNT, 3), np.float32)
        vertices[:SURFACE_VERTEX_COUNT] = coarse.reshape(-1, 3)
        windows = [
            compute_window(vertices, head.vertices, head.left_vertex, head.right_vertex)
            for head in self._heads
        ]
        outputs = self._head_network.run_tensors([sample_window(features[0], window) for window in windows])
        for head, window, points in zip(self._heads, windows, outputs, strict=False):
            write_vertices(points[0], window, head.vertices, vertices)
        for iris, head, window, points in zip(
            _IRISES, self._heads[1:], windows[1:], outputs[3:5], strict=True
        ):
            write_vertices(points[0], window, iris, vertices)
            vertices[iris, 2] = vertices[head.vertices[:_EYELID_VERTEX_COUNT], 2].sum() / _EYELID_VERTEX_COUNT
        hidden = [layer for first in (5, 7, 9) for layer in (*outputs[first : first + 2], trunk_hidden)]
        return vertices, float(presence.flat[0]), np.concatenate(hidden, axis=None).reshape(3, -1)
