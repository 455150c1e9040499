import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.core.errors import UsageError
from mienspot.core.splits import split_subjects


@given(st.integers(2, 30), st.none() | st.integers(2, 40))
def test_split_subjects_holds_out_every_subject_once(count, folds):
    splits = split_subjects(range(count), folds)
    assert len(splits) == min(folds or count, count)
    assert sorted(subject for split in splits for subject in split.held_out) == list(range(count))
    assert all(sorted(split.training + split.held_out) == list(range(count)) for split in splits)


def test_split_subjects_rejects_one_fold():
    with pytest.raises(UsageError, match="`folds`=1"):
        split_subjects("abc", 1)
