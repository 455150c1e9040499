import pytest

from mienspot.core.errors import MienspotError
from mienspot.core.segments import Segment
from mienspot.io.segments import read_segments_table


def read_text(directory, text):
    (directory / "segments.csv").write_text(text, encoding="utf-8")
    return read_segments_table(directory / "segments.csv")


@pytest.mark.parametrize(
    "text",
    [
        "segment,onset_s,offset_s\nrest,1.5,90\n",
        "\ufeffPhases\n\nSegment;Onset (s);Offset (s);Notes\nrest;1,5;90;late\n;;;\n",
        "segment,onset_s,offset_s\nrest,0:01.5,00:01:30\n",
        "segment,onset_s,duration_s\nrest,1.5,88.5\n",
        "onset\tduration\ttrial_type\n1.5\t88.5\trest\n",
    ],
)
def test_table_variants_give_same_segment(tmp_path, text):
    assert read_text(tmp_path, text) == [Segment("rest", 1.5, 90)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("segment,onset_ms,offset_ms\na,0,900\n", "no column onset_s"),
        ("segment,onset_s\na,0\n", "no column offset_s"),
        ("segment,onset_s,offset_s\na,5,2\n", "row 2: segment 'a' does not end after"),
        ("segment,onset_s,offset_s\n,0,2\n", "row 2: segment is empty"),
        ("segment,onset_s,offset_s,duration_s\na,1,2,5\n", "row 2: duration_s is 5"),
        ("video,segment,onset_s,offset_s\np1,a,0,2\n", "column 'video' is unused"),
        ("recording,segment,onset_s,offset_s\np1,a,0,2\n,b,2,4\n", "row 3: recording is empty"),
        ("segment,onset_s,offset_s\n", "no segments"),
    ],
)
def test_invalid_table_names_cause(tmp_path, text, message):
    with pytest.raises(MienspotError, match=message):
        read_text(tmp_path, text)
