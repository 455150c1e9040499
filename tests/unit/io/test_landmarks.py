import csv

import numpy as np
import openpyxl
import pytest

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Gap
from mienspot.io.landmarks import read_landmarks

SHAPE = np.random.default_rng(0).integers(800, 1600, (68, 2)) / 8
POINTS = [f"{axis}_{n}" for axis in "xy" for n in range(68)]


def format_openface(*rows):
    """Each row is frame, face_id, success and a shift in pixels. The 3-D columns differ only in case."""
    lines = [["frame", "face_id", "timestamp", "success", *POINTS, "X_0", "Y_0", "Z_0"]]
    for frame, face, success, shift in rows:
        lines.append([frame, face, (frame - 1) / 4, success, *(SHAPE + shift).T.ravel(), -1, -1, -1])
    return "".join(", ".join(map(str, line)) + "\n" for line in lines)


def read_table(tmp_path, text, **options):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return read_landmarks(tmp_path / "t.csv", **options)


CLEAN = format_openface((1, 0, 1, 0), (2, 0, 0, 999), (3, 0, 1, 2))
VARIANTS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title, BOM and blank rows": "\ufeffTracks\r\n" + CLEAN.replace("\n", "\r\n\r\n"),
    "capitals": CLEAN.upper(),
    "quotes": "".join('"' + line.replace(", ", '","') + '"\n' for line in CLEAN.splitlines()),
    "3-D columns first": "".join(", ".join(line.split(", ")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "unsorted": format_openface((3, 0, 1, 2), (1, 0, 1, 0), (2, 0, 0, 999)),
}


def assert_clean(recording):
    (face,) = recording.faces
    np.testing.assert_array_equal(face.track.times, [0, 0.25, 0.5])
    np.testing.assert_array_equal(face.track.points, [SHAPE, SHAPE * np.nan, SHAPE + 2])
    assert (face.gaps, recording.duration_s, recording.fps) == ((Gap(0.25, 0.5, "no face"),), 0.75, 4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_saved_variant_reads_like_the_clean_table(tmp_path, variant):
    assert_clean(read_table(tmp_path, VARIANTS[variant]))


def test_workbook_reads_like_the_clean_table(tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader(CLEAN.splitlines()):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert_clean(read_landmarks(tmp_path / "t.xlsx"))


def test_openface_faces_stay_apart(tmp_path):
    first, second = read_table(tmp_path, format_openface((1, 0, 1, 0), (1, 3, 1, 300), (2, 3, 1, 301))).faces
    assert (second.number, first.track.seen.tolist()) == (2, [True, False])
    np.testing.assert_array_equal(second.track.points, [SHAPE + 300, SHAPE + 301])


def test_missing_rows_are_a_gap(tmp_path):
    (face,) = read_table(tmp_path, format_openface(*((frame, 0, 1, 0) for frame in (1, 3, 5, 21, 23)))).faces
    assert face.gaps == (Gap(1.5, 5.0, "no face"),)


def test_pyfeat_faces_are_tracked_by_position_and_need_fps(tmp_path):
    rows = [(0, 300), (0, 0), (1, 1), (1, 301), (2, None), (3, 302)]
    lines = [["frame", *POINTS, "input"]]
    lines += [[n, *([""] * 136 if s is None else (SHAPE + s).T.ravel()), '"a, b.mp4"'] for n, s in rows]
    text = "\n".join(",".join(map(str, line)) for line in lines)
    with pytest.raises(UsageError, match="`fps`"):
        read_table(tmp_path, text)
    with pytest.raises(MienspotError, match=r"row 3: input is 'a, b\.mp4', after 'c\.mp4'"):
        read_table(tmp_path, text.replace("a, b", "c", 1), fps=10)
    left, right = read_table(tmp_path, text, fps=10).faces
    np.testing.assert_array_equal(left.track.points[:, 0, 0] - SHAPE[0, 0], [0, 1, np.nan, np.nan])
    np.testing.assert_array_equal(right.track.points[:, 0, 0] - SHAPE[0, 0], [300, 301, np.nan, 302])
    np.testing.assert_allclose(left.track.times, [0, 0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_openface(), "no rows"),
        (format_openface((1, 0, 0, 0), (2, 0, 0, 0)), "no row holds a tracked face"),
        (CLEAN + format_openface((1, 0, 1, 0)), "frame 1 is there twice"),
        (CLEAN.replace("y_67", "other"), "no column y_67"),
        (CLEAN.replace("0.5, 1,", "0.5, sure,"), "row 4: success is 'sure'"),
        (CLEAN.replace("3, 0, 0.5,", "3, 0, 0.1,"), "frame 3, 0.1, is not after"),
        ("recording,onset_s\n", "x_0"),
    ],
)
def test_bad_table_gets_its_cause(tmp_path, text, message):
    with pytest.raises(MienspotError, match=message):
        read_table(tmp_path, text)


def test_real_output_of_both_programs_is_read(shared):
    with pytest.warns(MienspotWarning, match="1000 fps"):
        read_landmarks(shared / "formats" / "openface.csv")
    for name, frames in (("openface.csv", 100), ("pyfeat.csv", 1)):
        path = shared / "formats" / name
        first = next(csv.DictReader(path.read_text().splitlines(), skipinitialspace=True))
        recording = read_landmarks(path, fps=25)
        assert recording.duration_s == pytest.approx(frames / 25)
        assert recording.faces[0].track.points[0, 30] == pytest.approx(
            [float(first[f"{a}_30"]) for a in "xy"]
        )


def list_shifts(recording):
    return [
        np.unique(face.track.points[face.track.seen, 0, 0] - SHAPE[0, 0]).tolist() for face in recording.faces
    ]


@pytest.mark.parametrize("next_frame", [3, 9], ids=["at once", "after a gap"])
def test_openface_slots_that_swap_do_not_swap_people(tmp_path, next_frame):
    rows = [(frame, slot, 1, 600 * slot) for frame in (1, 2) for slot in (0, 1)]
    rows += [(next_frame, 0, 1, 601), (next_frame, 1, 1, 1)]
    assert list_shifts(read_table(tmp_path, format_openface(*rows))) == [[0, 1], [600, 601]]


def test_openface_slot_that_goes_to_a_newcomer_gives_a_new_face(tmp_path):
    rows = [(1, 0, 1, 0), (1, 1, 1, 600), (2, 1, 1, 600), (3, 0, 1, 1200), (3, 1, 1, 600)]
    assert list_shifts(read_table(tmp_path, format_openface(*rows))) == [[0], [600], [1200]]


def test_person_who_is_alone_may_return_elsewhere(tmp_path):
    rows = [(frame, 0, int(frame in (1, 20)), 300 * (frame > 1)) for frame in range(1, 21)]
    assert list_shifts(read_table(tmp_path, format_openface(*rows))) == [[0, 300]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0, 0, "B"), (1, 0, "B"), (2, 5, "A"), (3, 5, "A")], [[0], [5]]),
        ([(0, 0, "A"), (0, 600, "B"), (1, 1, "B"), (1, 601, "A"), (2, 2, "A")], [[0, 2, 601], [1, 600]]),
        ([(0, 0, "A"), (1, 1, "B"), (2, 2, "A"), (3, 3, "A")], [[0, 1, 2, 3]]),
        ([(0, 0, "A"), (0, 600, "A"), (1, 1, "A"), (1, 601, "A")], [[0, 1], [600, 601]]),
    ],
    ids=["shot boundary", "people cross", "one person flickers", "two people share a name"],
)
def test_pyfeat_identity_tells_people_apart(tmp_path, rows, expected):
    lines = [
        ["frame", *POINTS, "Identity"],
        *([frame, *(SHAPE + shift).T.ravel(), name] for frame, shift, name in rows),
    ]
    text = "\n".join(",".join(map(str, line)) for line in lines)
    assert list_shifts(read_table(tmp_path, text, fps=10)) == expected
