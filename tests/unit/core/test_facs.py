import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.core.facs import format_action_units, parse_action_units
from mienspot.io.events import read_codings


@pytest.mark.parametrize(
    ("text", "present", "unknown"),
    [
        ("4(B/C)+7B", {4, 7}, set()),
        ("L12A", {12}, set()),
        ("A1B+B2", {1, 2}, set()),
        ("4+glare", {4}, set()),
        ("AU01, au 2; 12.0", {1, 2, 12}, set()),
        ("12A+ref(24)", {12}, {24}),
        ("12B ?", set(), {12}),
        ("(R6 or R12)+R15", {15}, {6, 12}),
        ("(1B+2A)or(loses AU4)", set(), {1, 2, 4}),
        ("9A ref (L12 or L10)", {9}, {10, 12}),
        ("4+R(12or14)B+(23/24)", {4}, {12, 14, 23, 24}),
        ("7A/B+L10A/B)+ref(11)+12C", {7, 10, 12}, {11}),
        ("does 3x R2", {2}, set()),
        ("12 corner+4 nose", {4, 12}, set()),
        ("0", set(), set()),
    ],
)
def test_text_gives_present_and_unknown_units(text, present, unknown):
    units = parse_action_units(text)
    assert (units.present, units.unknown, units.coded) == (present, unknown, True)


@pytest.mark.parametrize("text", ["Chewing", "reaction?", "", "frame 1200"])
def test_text_without_units_says_nothing(text):
    units = parse_action_units(text)
    assert (units.coded, units.present, units.unknown) == (False, set(), set())


def test_other_words_are_reported():
    assert parse_action_units("4C+glare").not_understood == ("glare",)
    assert parse_action_units("ref(A14)+ADR30+(17 or T19)").not_understood == ()


@given(st.sets(st.integers(1, 99)))
def test_formatted_units_read_back(units):
    assert parse_action_units(format_action_units(units)).present == units


@given(st.text("0123456789+()/? ABELRorefx.²٣"))
def test_no_unit_is_both_present_and_unknown(text):
    units = parse_action_units(text)
    assert not units.present & units.unknown


def test_every_value_in_the_real_studies_is_read(shared):
    tables = (shared / "studies" / name / "labels.csv" for name in ("casme2", "samm"))
    texts = {e.action_units for table in tables for coding in read_codings(table) for e in coding.events}
    assert {text for text in texts if not parse_action_units(text).coded} == {"Chewing", "reaction?"}
