from mienspot.core.events import Action, Coding
from mienspot.io.actions_table import write_actions
from mienspot.io.events import read_codings

SMILE = Action("AU12", 1.0, 2.5, 1.4, 2.125, "left", 6.5, during_speech=True)
SPEECH = Action("speech", 1.2, 3.0)


def test_write_actions_writes_the_documented_columns(tmp_path):
    write_actions(path := tmp_path / "actions.csv", [Coding("=a", face=2, actions=(SMILE, SPEECH))])
    assert path.read_text().splitlines() == [
        "recording,face,action,onset_s,apex_s,offset_s,peak,side,onset_velocity,during_speech",
        "'=a,2,AU12,1.0,1.4,2.5,2.125,left,6.5,true",
        "'=a,2,speech,1.2,,3.0,,,,false",
    ]


def test_read_codings_returns_what_was_written(tmp_path):
    codings = [
        Coding("=a", face=1, actions=(SMILE, SPEECH)),
        Coding("007", face=2, actions=(Action("blink", 0.0, 0.2, status="rejected"),)),
    ]
    write_actions(path := tmp_path / "actions.csv", codings)
    assert [(coding.recording, coding.face, coding.actions) for coding in read_codings(path)] == [
        (coding.recording, coding.face, coding.actions) for coding in codings
    ]
