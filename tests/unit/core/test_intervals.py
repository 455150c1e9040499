import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mienspot.core.events import Action, Expression
from mienspot.core.intervals import (
    compute_event_iou,
    compute_iou,
    intersect_spans,
    merge_spans,
    subtract_spans,
)

span_lists = st.lists(
    st.builds(lambda start, length: (start, start + length), st.integers(0, 20), st.integers(1, 6))
)


def convert_to_set(spans):
    return {point for start, end in spans for point in range(start, end)}


@given(span_lists, span_lists)
def test_span_operations_agree_with_sets(first, second):
    for result, expected in (
        (merge_spans([*first, *second]), convert_to_set(first) | convert_to_set(second)),
        (intersect_spans(first, second), convert_to_set(first) & convert_to_set(second)),
        (subtract_spans(first, second), convert_to_set(first) - convert_to_set(second)),
    ):
        assert convert_to_set(result) == expected
        assert np.all(np.diff(np.ravel(result)) > 0)


def test_iou_broadcasts_and_takes_events():
    np.testing.assert_array_equal(
        compute_iou(0.0, 2.0, np.array([0.0, 1.0, 2.0]), np.array([2.0, 4.0, 3.0])), [1, 0.25, 0]
    )
    assert compute_event_iou(Expression(0, 2, "macro"), Action("blink", 1, 4)) == 0.25
