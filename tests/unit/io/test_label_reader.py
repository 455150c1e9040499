import csv
import re

import openpyxl
import pytest

from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Action, Coding, Expression
from mienspot.io.events import read_codings

HEADER = "recording,subject,onset_s,offset_s,kind,action_units"
CLEAN = f"{HEADER}\n007,Zoë,1.25,2.5,macro,4+7\n007,Zoë,63,63.25,micro,12\ncalm,Al,,,,\n"
EVENTS = (
    Expression(1.25, 2.5, "macro", action_units="4+7"),
    Expression(63, 63.25, "micro", action_units="12"),
)
EXPECTED = [Coding("007", EVENTS, subject="Zoë"), Coding("calm", subject="Al")]


def read_table(tmp_path, text, name="labels.csv", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_codings(tmp_path / name, **options)


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace(HEADER, HEADER.upper()).replace("macro", "Macro"),
    "spoken names": CLEAN.replace("onset_s", "Onset (s)").replace("action_units", "Action Units"),
    "title": "Recording\nCoded in May, twice\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "spaces": CLEAN.replace(",", " , "),
    "clock times": CLEAN.replace("63.25", "0:01:03.25").replace(",63,", ",1:03,"),
    "units in cells": CLEAN.replace("1.25", "1.25 s"),
    "three decimals": CLEAN.replace(",", "\t").replace("1.25", "1.250").replace(".", ","),
    "NA for no label": CLEAN.replace("\n", ",NA\n").replace("units,NA", "units,label"),
    "missing marks": CLEAN.replace("Al,,,,", "Al,NA,NaN,NA,NA"),
    "no kinds": CLEAN.replace("macro", "").replace("micro", ""),
    "repeated header": CLEAN.replace("calm", f"{HEADER}\ncalm"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_saved_variant_reads_like_the_clean_table(tmp_path, variant):
    assert read_table(tmp_path, VARIANTS[variant]) == EXPECTED


def test_row_of_sums_is_no_event(tmp_path):
    with pytest.warns(MienspotWarning, match="row 5: 'Total'"):
        assert read_table(tmp_path, CLEAN + "Total,,64.25,65.75,,\n") == EXPECTED


def test_workbook_is_read_despite_notes_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet()
    sheet.append(["Labels"])
    for row in csv.reader(CLEAN.splitlines()):
        sheet.append([row[0], *(float(cell) if re.fullmatch(r"[\d.]+", cell) else cell for cell in row[1:])])
    book.save(tmp_path / "labels.xlsx")
    assert read_codings(tmp_path / "labels.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,s,2.5,1.5,,", "offset_s 1.5 is not after onset_s 2.5"),
        ("a,s,-1,1,,", "onset_s is -1"),
        (",s,1,2,,", "'s, 1, 2' names no recording"),
        ("a,s,1,,,", "offset_s is empty"),
        ("a,s,soon,2,,", "onset_s is 'soon'"),
        ("a,s,1,inf,,", "offset_s is 'inf'"),
        ('a,s,1,"1,234",,', "'1,234', which is ambiguous"),
        ("a,s,1,2,huge,", "kind is 'huge'"),
        ("a,s,,,,12", "action_units is '12', with no times"),
        ("a,s,1,5,2,5,macro,4", "past the last column"),
        ("007,Al,1,2,,", "subject is 'Al', but 'Zoë'"),
        ('a,s,1,2,,"4\nb,s,1,2,,', "quote"),
    ],
)
def test_bad_row_gets_its_file_row_and_value(tmp_path, row, message):
    with pytest.raises(MienspotError, match=rf"labels\.csv, row 6: .*{re.escape(message)}"):
        read_table(tmp_path, f"{CLEAN}\n{row}\n")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "empty"),
        (
            "recording;onset_s;offset_s\na;1,5;2,5\na;2.000;2.002,5\n",
            "a.csv",
            "row 3: onset_s is '2.000', which",
        ),
        ("a,1,2\n", "a.csv", "Add the header"),
        ("recording,start,end\na,1,2\n", "a.csv", "onset_s and offset_s"),
        ("recording,onset_s,offset_s,onset_s\n", "a.csv", "two columns are named onset_s"),
        ("recording,onset_s,apex_s,offset_s\na,1,9,2\n", "a.csv", "row 2: apex_s 9"),
        ("recording,face\na,0\n", "a.csv", "row 2: face is '0'"),
        ("recording,status\na,maybe\n", "a.csv", "row 2: status is 'maybe'"),
        ("vid,onset,offset,type\na,9,3,me\n", "a.csv", "row 2: offset 3 comes before onset 9"),
        ("vid,onset,offset,type\na,1.5,3,me\n", "a.csv", "row 2: onset is '1.5'"),
        (CLEAN.encode("cp1252"), "a.csv", "UTF-8"),
        (CLEAN.encode("utf-16"), "a.txt", "UTF-8"),
        (CLEAN, "a.xlsx", "not a workbook"),
        (CLEAN, "a.eaf", "not an ELAN file"),
        ('{"format": "mienspot-events", ', "a.json", "not valid JSON"),
        ("[]", "a.json", "not JSON that mienspot wrote"),
        ('{"format": "mienspot-events", "format_version": 99}', "a.json", "Upgrade"),
        ("WEBVTT", "a.vtt", "not read from .vtt"),
    ],
)
def test_bad_file_gets_its_cause(tmp_path, content, name, message):
    with pytest.raises(MienspotError, match=message):
        read_table(tmp_path, content, name, fps=30)


def test_table_above_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3 << 29)
    with pytest.raises(MienspotError, match=r"1\.5 GB is above the limit of 1 GB"):
        read_codings(tmp_path / "huge.csv")


def test_command_fails_in_one_line_and_writes_nothing(tmp_path, capsys):
    exit_code = run_cli(["convert", str(tmp_path / "absent.csv"), str(tmp_path / "out.json")])
    output = capsys.readouterr()
    assert (exit_code, output.out, output.err.count("\n")) == (1, "", 1)
    assert "absent.csv" in output.err
    assert not list(tmp_path.iterdir())


def test_misspelt_column_is_pointed_out(tmp_path):
    with pytest.warns(MienspotWarning, match="If it is action_units"):
        read_table(tmp_path, CLEAN.replace("action_units", "action_unit"))


def test_status_decides_what_is_coded(tmp_path):
    rows = [
        "whole,1,2,",
        "part,1,2,",
        "part,3,4,rejected",
        "part,5,9,coded",
        "all,1,2,rejected",
        "all,,,coded",
    ]
    whole, part, everything = read_table(tmp_path, "\n".join(["recording,onset_s,offset_s,status", *rows]))
    assert (whole.coded, part.coded, everything.coded) == (None, ((5, 9),), None)
    assert (len(part.expressions), len(part.events)) == (2, 1)


@pytest.mark.parametrize(
    ("true", "false"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("DOĞRU", "YANLIŞ"), ("ИСТИНА", "ЛОЖЬ")]
)
def test_booleans_are_read_in_a_spreadsheets_language(tmp_path, true, false):
    (coding,) = read_table(
        tmp_path, f"recording;onset_s;offset_s;during_speech\na;1;2;{true}\na;3;4;{false}\n"
    )
    assert [event.during_speech for event in coding.events] == [True, False]


def test_megc_recognition_table_holds_labelled_micro_expressions(tmp_path):
    text = "subject,video,onset,offset,emotion\n1.0,clip1,11,20,negative\n"
    event = Expression(1.0, 2.0, "micro", label="negative")
    assert read_table(tmp_path, text, fps=10) == [Coding("clip1", (event,), subject="1")]
    codings = read_table(tmp_path, text + "2,clip1,1,5,others\n", fps=10)
    assert [coding.recording for coding in codings] == ["1_clip1", "2_clip1"]


def test_two_coders_are_never_pooled(tmp_path):
    text = "recording,onset_s,offset_s,coder\na,1,2,Ann\na,1,3,Bo\nb,1,2,Bo\n"
    with pytest.raises(MienspotError, match=r"'a' is coded by both 'Ann' and 'Bo'\. Choose one with `coder`"):
        read_table(tmp_path, text)
    with pytest.raises(MienspotError, match="coded by both 'Ann' and ''"):
        read_table(tmp_path, text.replace("3,Bo", "3,"))
    with pytest.raises(MienspotError, match="Choose among 'Ann', 'Bo'"):
        read_table(tmp_path, text, coder="Cy")
    assert [coding.events[0].offset_s for coding in read_table(tmp_path, text, coder="Bo")] == [3, 2]
    assert [coding.coder for coding in read_table(tmp_path, text, all_coders=True)] == ["Ann", "Bo", "Bo"]


def test_action_rows_are_not_events(tmp_path):
    rows = ["a,1,2,,", "a,1,1.5,au 06,rejected", "a,3,3.2,Blink,", "a,0,9,blink,coded", "b,1,2,nod,"]
    mixed, actions_only = read_table(tmp_path, "\n".join(["recording,onset_s,offset_s,action,status", *rows]))
    assert mixed.actions == (Action("AU6", 1, 1.5, status="rejected"), Action("blink", 3, 3.2))
    assert (len(mixed.events), mixed.coded, mixed.action_spans) == (1, None, {"blink": ((0, 9),)})
    assert (actions_only.events, actions_only.coded) == ((), ())


def test_users_own_action_column_is_ignored_unless_mixed_with_standard_actions(tmp_path):
    text = "recording,onset_s,offset_s,action\na,1,2,drinks\n"
    assert len(read_table(tmp_path, text)[0].events) == 1
    with pytest.raises(MienspotError, match="row 2: action is 'drinks'"):
        read_table(tmp_path, text + "a,3,4,blink\n")
