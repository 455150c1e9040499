"""Constructed codings with known actions."""

from mienspot.core.events import Action, Coding, Observation, sort_by_time


def make_actions(name, *spans, peak=2.0):
    return [Action(name, onset_s, offset_s, peak=peak) for onset_s, offset_s in spans]


def make_coding(actions=(), recording="p1", face=1, duration_s=120.0, spans=None, gaps=(), **fields):
    """Return a model's coding in which AU6, AU12, blinks and speech were assessed, but for `spans`."""
    observed = fields.pop("observed", ((0.0, duration_s),))
    action_spans = dict.fromkeys(("AU6", "AU12", "blink", "speech"), observed) | (spans or {})
    action_spans = {name: value for name, value in action_spans.items() if value is not None}
    observation = Observation(
        duration_s, 30.0, observed, tuple(gaps), 100.0, 0.1, "test", action_spans=action_spans,
        micro_assessed=fields.pop("micro_assessed", True),
    )  # fmt: skip
    return Coding(recording, face=face, observation=observation, actions=sort_by_time(actions), **fields)
