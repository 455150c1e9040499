"""OpenCV's dense TV-L1 on pairs of face crops. Stores the flow, and prints the pair count and the seconds."""

import sys
import time

import cv2
import numpy as np


def main():
    pairs, solver = np.load(sys.argv[1]), cv2.optflow.DualTVL1OpticalFlow_create()
    start_s = time.perf_counter()
    flows = [solver.calc(before, after, None) for before, after in pairs]
    print(len(flows), time.perf_counter() - start_s)
    np.save(sys.argv[2], flows)


if __name__ == "__main__":
    main()
