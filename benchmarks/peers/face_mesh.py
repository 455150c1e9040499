"""Track a video with MediaPipe's FaceMesh, and print the count of tracked frames and the seconds taken."""

import sys
import time


def main():
    import cv2
    import mediapipe

    mesh = mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=1)
    start_s, tracked_count = time.perf_counter(), 0
    capture = cv2.VideoCapture(sys.argv[1])  # decodes on threads of its own
    while (image := capture.read()[1]) is not None:
        tracked_count += bool(mesh.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_face_landmarks)
    print(tracked_count, time.perf_counter() - start_s)


if __name__ == "__main__":
    main()
