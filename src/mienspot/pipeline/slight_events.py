"""Action units for the events that are too slight for an AU signal, and for motion without such signals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Action, Expression
from mienspot.core.facs import parse_action_units
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.recognition.event_path import MARGIN_S
from mienspot.recognition.event_units import load_action_unit_model
from mienspot.signals.action_builder import build_action
from mienspot.signals.action_unit_actions import SPEECH_ACTION_UNITS
from mienspot.spotting.detection.candidates import Candidate
from mienspot.spotting.detection.evidence import Evidence

_CLEAR_SIGNAL_CHANGE = 0.3  # in steps of intensity

_UNCONFIRMED_FACTOR = 0.4
_LIP_CORNER_PULLER = 12
_SURE_SCORE = 0.95
_SMILE_SIGNAL_CHANGE = (0.3, 1.0)  # from no confirmation to full confirmation
_SLIGHT_CORNER_RISE = (1.0, 7.0)  # % of the eye span
_MAX_CORNER_REST_ERROR = 0.8  # the same unit
get_flow_model = cache(load_action_unit_model)


def name_slight_events(evidence: Evidence, candidates: list[Candidate]) -> list[Expression]:
    """Return the expressions of `candidates`, with AUs from the flow model in those that have no actions.

    A unit is not assessed where its part of the face is hidden, or where speech uses it.
    """
    model = get_flow_model()

    expressions = []
    for candidate in candidates:
        event = candidate.expression
        if not candidate.units:
            motion = evidence.motion
            if candidate.part == "brows":
                motion = evidence.slice_silent_motion(event.onset_s - MARGIN_S, event.offset_s + MARGIN_S)
            factors = {
                unit: _weigh_signal_change(evidence, candidate, unit)
                for unit in model.assessed
                if _is_assessable(evidence, candidate, unit)
            }
            (event,) = model.assign_action_units(motion, [event], factors)
        expressions.append(event)
    return expressions


def derive_slight_actions(
    evidence: Evidence, events: Sequence[Expression], actions: Mapping[int, Sequence[Action]]
) -> Iterator[Action]:
    """Yield an action for each measured AU that one of `events` names and that none of `actions` overlaps.

    Counts of actions then agree with the event table, also for movements below the AU's threshold.
    """
    is_taken = {unit: np.zeros(len(evidence.times), bool) for unit in actions}
    for unit, unit_actions in actions.items():
        for action in unit_actions:
            is_taken[unit][evidence.find_frames(action.onset_s, action.offset_s)] = True
    for event in events:
        frames = evidence.find_frames(event.onset_s, event.offset_s)
        for unit in sorted(parse_action_units(event.action_units).present & actions.keys()):
            curve = evidence.curves[unit]
            if not is_taken[unit][frames][1:-1].any() and np.isfinite(curve[frames]).all():
                is_taken[unit][frames] = True
                action = build_action(
                    f"AU{unit}", evidence.signals, curve, (frames.start, frames.stop), event.side
                )
                yield replace(action, onset_s=event.onset_s, apex_s=event.apex_s, offset_s=event.offset_s)


def _weigh_signal_change(evidence: Evidence, candidate: Candidate, unit: int) -> float:
    """Return a factor from 0 to 1 that is low unless the signal of `unit`, if there is one, rose too."""
    event = candidate.expression
    if unit not in evidence.curves or not np.isfinite(
        rise := _measure_rise(evidence, event, evidence.curves[unit])
    ):
        return 1.0
    if unit != _LIP_CORNER_PULLER:
        return float(np.interp(rise, (0, _CLEAR_SIGNAL_CHANGE), (_UNCONFIRMED_FACTOR, 1)))
    # Nearly every mouth movement in the flow model's training data is a smile, so AU12 needs confirmation:
    # by its signal, or by a slight rise of the corners from rest and back, which that signal may miss.
    corners = evidence.displacements["corner raise"][1]
    frames = evidence.find_frames(event.onset_s, event.offset_s)
    is_from_rest = np.abs(corners[frames][[0, -1]]).max() < _MAX_CORNER_REST_ERROR
    is_slight = _SLIGHT_CORNER_RISE[0] < _measure_rise(evidence, event, corners) < _SLIGHT_CORNER_RISE[1]
    floor = _UNCONFIRMED_FACTOR * (is_slight and is_from_rest and (event.score or 0) >= _SURE_SCORE)
    confirmation = float(np.interp(rise, _SMILE_SIGNAL_CHANGE, (floor, 1)))
    return confirmation * (candidate.part == "mouth")


def _measure_rise(evidence: Evidence, event: Expression, curve: Floats) -> float:
    """Return how much higher `curve` is at the apex of `event` than at its lower end."""
    times_s = (event.onset_s, event.apex_s or event.onset_s, event.offset_s)
    onset, apex, offset = curve[[evidence.find_frame(time_s) for time_s in times_s]]
    return float(apex - np.fmin(onset, offset))


def _is_assessable(evidence: Evidence, candidate: Candidate, unit: int) -> bool:
    event = candidate.expression
    frames = evidence.find_frames(event.onset_s, event.offset_s)
    is_mouth = ACTION_UNIT_PARTS.get(unit) == "mouth"
    if unit in evidence.curves and np.isnan(evidence.curves[unit][frames]).all():
        return False
    if event.during_speech and is_mouth and (unit in SPEECH_ACTION_UNITS or candidate.part == "brows"):
        return False
    return bool(evidence.visible["mouth" if is_mouth else "brows"][frames].mean() >= 0.5)
