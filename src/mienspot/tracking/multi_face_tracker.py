"""The frame loop: detect faces, and track each until it is lost.

No state is carried from one section of the time axis to the next. A video that is decoded in chunks, on any
number of threads, therefore gives exactly the result of one pass.
"""

import cmath
import math
from array import array

from mienspot.core.arrays import Floats
from mienspot.core.spool import Spool
from mienspot.face.crops import make_fallback_views, make_frame_view, make_square_view, make_tile_views
from mienspot.face.detector import Detection
from mienspot.face.still_image import fit_detection, get_face_models
from mienspot.tracking.background import BackgroundMonitor
from mienspot.tracking.face_tracker import CONFIRMING_SCORE, FaceTracker
from mienspot.tracking.storage import StoredTracklet, store_tracklet
from mienspot.tracking.tracklet import Tracklet
from mienspot.video.frame import Frame, Size

SECTION_S = 20.0
MIN_EYE_SPAN_PX = 28.0
_SEARCH_INTERVAL_S = 1.0  # while the background changes
_MAX_SEARCH_INTERVAL_S = 7.0
_FAST_SEARCH_INTERVAL_S = 0.19  # while there is no face, or one was lost within `_LOST_TIMEOUT_S`
_LOST_TIMEOUT_S = 2.0
_CUT_TIMEOUT_S = 1.5
_FALLBACK_PERIOD = 12  # searches


def get_section_index(time_s: float) -> int:
    """Return the index of the section that contains `time_s`."""
    return math.floor(time_s / SECTION_S + 1e-6)


class MultiFaceTracker:
    """Tracks every face in frames that arrive in order. No step is longer than `max_frame_gap_s`.

    Attributes:
        times: The time of every frame so far.
        frame_indices: Their indices among the decoded frames.
        max_rejected_eye_span_px: The inter-ocular distance of the largest face that was too small to track.
    """

    _lost_views: list[tuple[float, Floats]]  # when and where each face was recently lost

    def __init__(self, max_frame_gap_s: float) -> None:
        self.times = array("d")
        self.frame_indices = array("d")
        self.max_rejected_eye_span_px = 0.0
        self._detector, self._fitter = get_face_models()
        self._max_frame_gap_s = max_frame_gap_s
        self._frame_size: Size | None = None
        self._trackers: list[FaceTracker] = []
        self._tracklets: list[StoredTracklet] = []
        self._spool: Spool[Tracklet] = Spool()
        self._reset()

    def process_frame(self, frame: Frame, is_last: bool = False) -> None:
        """Track into `frame`. `is_last` marks a section's first frame, with which the next chunk begins."""
        is_resized = self._frame_size not in (None, frame.size)
        is_continuous = (
            bool(self.times) and frame.time_s - self.times[-1] <= self._max_frame_gap_s and not is_resized
        )
        starts_section = not is_continuous or (
            get_section_index(frame.time_s) != get_section_index(self.times[-1])
        )
        self.times.append(frame.time_s)
        self.frame_indices.append(frame.index)
        self._frame_size = frame.size
        for tracker in list(self._trackers) if is_continuous else ():
            if not tracker.advance(frame):
                self._end_tracker(tracker)
                self._lost_views.append((frame.time_s, _make_neighborhood_view(tracker)))
                self._poll_s = -math.inf
                if tracker.ended_at_cut:
                    self._cut_s, self._search_count = frame.time_s, 0
        if starts_section:
            self._reset()
        self._lost_views = [lost for lost in self._lost_views if frame.time_s - lost[0] < _LOST_TIMEOUT_S]
        if not is_last and self._is_search_due(frame):
            self._search_faces(frame)

    def finish(self) -> list[StoredTracklet]:
        """End every track, and return all tracklets."""
        self._reset()
        return self._tracklets

    def _reset(self) -> None:
        for tracker in list(self._trackers):
            self._end_tracker(tracker)
        self._lost_views = []
        self._poll_s = self._search_s = self._cut_s = -math.inf
        self._background = BackgroundMonitor()
        self._search_count = 0

    def _end_tracker(self, tracker: FaceTracker) -> None:
        self._trackers.remove(tracker)
        tracklet = tracker.finish()
        if len(tracklet.times) > 1:
            self._tracklets.append(store_tracklet(tracklet, self._spool))

    def _is_search_due(self, frame: Frame) -> bool:
        is_stable = bool(self._trackers) and not self._lost_views
        if (
            frame.time_s - self._poll_s
            < (_SEARCH_INTERVAL_S if is_stable else _FAST_SEARCH_INTERVAL_S) - 1e-3
        ):
            return False
        self._poll_s = frame.time_s
        return (
            not is_stable
            or self._background.detect_change(frame, [(face.origin, face.axis) for face in self._trackers])
            or frame.time_s - self._search_s >= _MAX_SEARCH_INTERVAL_S
            or not all(tracker.is_confirmed for tracker in self._trackers)
        )

    def _search_faces(self, frame: Frame) -> None:
        """Search all views at first, and later one view in turn plus those in which faces were lost."""
        count = self._search_count
        views = [make_frame_view(frame.size), *make_tile_views(frame.size)]
        if count and len(views) > 1:
            views = [views[0 if count % 2 else 1 + count // 2 % (len(views) - 1)]]
        scores: dict[FaceTracker, float] = {}
        for view in views + [view for _, view in self._lost_views[-2:]]:
            self._search_view(frame, view, scores)
        fallback_views = make_fallback_views(frame.size)
        for view in fallback_views[count % _FALLBACK_PERIOD :][:1] if count else fallback_views:
            if not self._trackers:
                self._search_view(frame, view, scores)
        for tracker in list(self._trackers):
            if scores.get(tracker, 0.0) < CONFIRMING_SCORE and not tracker.is_confirmed:
                scores.setdefault(tracker, 0.0)
                self._search_view(frame, _make_neighborhood_view(tracker), scores)
        for tracker, score in scores.items():
            tracker.detection_scores.append(score)
        self._end_duplicate_trackers()
        if not count:
            self._background.detect_change(frame, [])
        self._search_s = frame.time_s
        self._search_count += 1

    def _search_view(self, frame: Frame, view: Floats, scores: dict[FaceTracker, float]) -> None:
        """Start a tracker for each new face in `view`, and record the detections in `scores`."""
        for detection in self._detector.detect(frame, view):
            existing = next(
                (other for other in self._trackers if detection.contains_point(*other.nose)), None
            )
            if tracker := existing or self._start_tracker(frame, detection):
                scores[tracker] = max(detection.score, scores.get(tracker, 0.0))

    def _start_tracker(self, frame: Frame, detection: Detection) -> FaceTracker | None:
        mesh = fit_detection(frame, detection)
        if mesh is None:
            return None
        tracker = FaceTracker(self._fitter, frame, mesh, frame.time_s - self._cut_s < _CUT_TIMEOUT_S)
        if abs(tracker.axis) < MIN_EYE_SPAN_PX:
            self.max_rejected_eye_span_px = max(self.max_rejected_eye_span_px, abs(tracker.axis))
            return None
        if any(_is_same_face(tracker, other) for other in self._trackers):
            return None
        self._trackers.append(tracker)
        return tracker

    def _end_duplicate_trackers(self) -> None:
        """End the newer of two trackers on one face, which happens when one person passes another."""
        for index, tracker in reversed(list(enumerate(self._trackers))):
            if any(_is_same_face(tracker, other) for other in self._trackers[:index]):
                self._end_tracker(tracker)


def _is_same_face(first: FaceTracker, second: FaceTracker) -> bool:
    return abs(first.origin - second.origin) < 0.5 * min(abs(first.axis), abs(second.axis))


def _make_neighborhood_view(tracker: FaceTracker) -> Floats:
    return make_square_view(*tracker.nose, 6 * abs(tracker.axis), cmath.phase(tracker.axis))
