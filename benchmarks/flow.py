"""Our region flow beside OpenCV's dense TV-L1, on a real face: known shifts, then a real smile."""

import argparse
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from peers import WORK_DIRECTORY, run_peer

from mienspot.core.regions import EYE_SPAN_PX, REGION_POINTS
from mienspot.flow.lucas_kanade import AREA, track_patch
from mienspot.flow.mdmo import compute_mdmo
from mienspot.flow.region_flow import build_pyramid
from mienspot.flow.tvl1 import compute_patch_flow
from mienspot.synthetic.footage import load_footage

SIDE = 224


def load_face_crops(video: Path, end_s: float) -> tuple[list[np.ndarray], np.ndarray]:
    """Return gray crops at the papers' scale, and the regions' positions in them."""
    footage = load_footage(video, end_s)
    scale = EYE_SPAN_PX / footage.eye_span
    matrix = np.column_stack(
        [np.eye(2) * scale, SIDE / 2 - scale * footage.points[0, [19, 24, 57, 57]].mean(axis=0)]
    )
    crops = [
        cv2.warpAffine(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), matrix, (SIDE, SIDE))
        for image in footage.pictures
    ]
    return crops, (footage.points[:, REGION_POINTS] * scale + matrix[:, 2]).round()


def compute_dense_flow(pairs: list) -> tuple[np.ndarray, float]:
    """Return OpenCV's flow for `pairs`, and its pairs per second."""
    WORK_DIRECTORY.mkdir(exist_ok=True)
    np.save(WORK_DIRECTORY / "pairs.npy", pairs)
    rate = run_peer("dense_flow", WORK_DIRECTORY / "pairs.npy", WORK_DIRECTORY / "flows.npy")
    return np.load(WORK_DIRECTORY / "flows.npy"), rate


def _compute_field_mdmo(field: np.ndarray) -> tuple[float, float]:
    return compute_mdmo(*np.ascontiguousarray(field.reshape(-1, 2).T))


def measure_both_flows(pairs: list, region_positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    patch_motion, dense_motion, scratch = [], [], np.empty((4, AREA), np.float32)
    for pair, dense, centers in zip(pairs, compute_dense_flow(pairs)[0], region_positions, strict=False):
        before, after = (build_pyramid(image)[0] for image in pair)
        shifts = np.array([track_patch(before, after, x, y, 0.0, 0.0, 12.0, scratch)[:2] for x, y in centers])
        patch_motion += [
            _compute_field_mdmo(field[2:13, 2:13])
            for field in compute_patch_flow(before, after, centers, shifts, 1.0).transpose(3, 1, 2, 0)
        ]
        dense_motion += [
            _compute_field_mdmo(dense[y - 5 : y + 6, x - 5 : x + 6]) for x, y in centers.astype(int)
        ]
    return np.array(patch_motion), np.array(dense_motion)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory, which holds video/")
    crops, region_positions = load_face_crops(parser.parse_args().data / "video" / "smile_30fps.mp4", 1.0)
    random = np.random.default_rng(0)
    known_shifts = random.uniform(-1.5, 1.5, (20, 2))
    noisy_pairs = []
    for shift in known_shifts:
        matrix = np.column_stack([np.eye(2), shift])
        pair = np.stack([crops[0], cv2.warpAffine(crops[0], matrix, (SIDE, SIDE), flags=cv2.INTER_LANCZOS4)])
        noisy_pairs.append(np.clip(pair + random.normal(0, 2, pair.shape), 0, 255).astype(np.uint8))
    for name, measured in zip(
        ("ours", "dense TV-L1"),
        measure_both_flows(noisy_pairs, region_positions[[0] * len(known_shifts)]),
        strict=True,
    ):
        error = np.linalg.norm(measured - known_shifts.repeat(12, 0), axis=1).mean()
        print(f"Known shifts, {name}: mean error {error:.3f} px")
    patch_motion, dense_motion = measure_both_flows(list(pairwise(crops)), region_positions)
    correlation = np.corrcoef(patch_motion.ravel(), dense_motion.ravel())[0, 1]
    print(f"A real smile: the two correlate at {correlation:.3f}")


if __name__ == "__main__":
    main()
