"""One corpus of label tables and FACS text, through the Python parser and the review page's."""

import base64
import json
import random
import subprocess
from dataclasses import asdict
from pathlib import Path

import pytest
from review_browser import find_program

from mienspot.core.errors import MienspotError
from mienspot.core.facs import parse_action_units
from mienspot.io.events import read_codings
from mienspot.io.rows import BOOLEAN_WORDS

pytestmark = pytest.mark.filterwarnings("ignore::mienspot.core.errors.MienspotWarning")

SCRIPT = Path(__file__).parents[1] / "support" / "review_parse_tables.js"
HEADER = "recording,onset_s,offset_s"
VALID_TABLES = {
    "plain": f"{HEADER}\na,1,2.5\nb,0.25,0.5\na,0.1,0.2",
    "title, BOM and CRLF": f"\ufeffRecording\r\n\r\n{HEADER}\r\n,,\r\na,1,2\r\n",
    "carriage returns": f"{HEADER}\ra,1,2\r",
    "typed titles": "Recording ,Onset (s),OFFSET-S,Action Units\n a , 1 , 2 , 6+12 \n",
    "decimal commas": "recording;onset_s;offset_s\na;1,250;2,500\n",
    "tabs and thousands": "recording\tonset_s\toffset_s\na\t1,234.5\t1 235.5\n",
    "clock times and units": f"{HEADER}\na,1:03.25,1:00:00\na,2s,3 S\na,1e0,+2.\n",
    "quotes": f'{HEADER},label\n"a, ""b""",1,2,"two\nlines"\n',
    "formula guards": f"{HEADER},action_units\n'=a,1,2,'+12\n''@b,1,2,'12\n",
    "joined files": f"{HEADER}\na,1,2\n{HEADER}\nb,1,2\n",
    "Markdown fence": f"```csv\n{HEADER}\na,1,2\n```\n",
    "row of sums": f"{HEADER}\na,1,2\nTotal,1,2\n",
    "missing values": f"{HEADER},apex_s,kind,label,subject,coder\na,1,2,NA,#N/A,NA,NA,nan\n",
    "short rows and empty columns": f"{HEADER},kind,,\na,1,2\na,3,4,ME,,,,\n",
    "statuses": f"{HEADER},status\na,0,9,Coded\na,1,2,\na,3,4,rejected\nb,,,unreviewed\nc,,,coded\n",
    "whole-recording labels": f"{HEADER},label,status\na,,,joy,\nb,,,joy,accepted\nc,,,joy,rejected\n",
    "names only": "recording\na\nb\n",
    "faces and coders": f"{HEADER},face,coder\na,1,2,2,Ann\na,1,2,1.0,Ann\na,1,2,1,Ben\na,1,2,,\n",
    "actions": f"{HEADER},action,status,side\na,1,2,au 06,,l\na,0,5,Eye closure,coded,\nb,1,2,,,B\n",
    "named actions": f"{HEADER},action,onset_velocity\na,1,2,Duchenne smile,3.5\n",
    "own action column": f"{HEADER},action\na,1,2,greets\n",
    "metadata": f"{HEADER},fps,micro_assessed,assessed_action_units\na,1,2,12,FALSCH,4+12\na,3,4,,,\n",
    "every boolean": f"{HEADER},during_speech\n" + "".join(f"a,1,2,{word}\n" for word in BOOLEAN_WORDS),
    "upper-case booleans": f"{HEADER},during_speech\na,1,2,ΑΛΗΘΕΣ\na,2,3,YANLIŞ\na,3,4,ЛОЖЬ\n",
}
INVALID_TABLES = {
    "empty": "",
    "no header": "a,1,2\n",
    "Latin-1": f"{HEADER}\ncaf\udce9,1,2\n",
    "repeated column": f"{HEADER},onset_s\na,1,2,3\n",
    "unknown time unit": "recording,start,end\na,1,2\n",
    "open quote": f'{HEADER}\n"a,1,2\n',
    "text after a quote": f'{HEADER}\n"a"b,1,2\n',
    "too many cells": f"{HEADER}\na,1,2,5\n",
    "no recording": f"{HEADER}\n,1,2\n",
    "ambiguous number": f'{HEADER}\na,1.5,"1,234"\n',
    "hexadecimal": f"{HEADER}\na,1,0x10\n",
    "infinite": f"{HEADER}\na,1,1e999\n",
    "one time": f"{HEADER}\na,1,\n",
    "negative onset": f"{HEADER}\na,−1,2\n",
    "reversed": f"{HEADER}\na,2,2\n",
    "apex outside": f"{HEADER},apex_s\na,1,2,3\n",
    "kind without times": f"{HEADER},kind\na,,,micro\n",
    "inherited property as a word": f"{HEADER},status\na,1,2,constructor\n",
    "face zero": f"{HEADER},face\na,1,2,0\n",
    "two subjects": f"{HEADER},subject\na,1,2,s1\na,3,4,s2\n",
    "zero fps": f"{HEADER},fps\na,1,2,0\n",
    "action without times": f"{HEADER},action\na,,,blink\n",
    "own and standard actions": f"{HEADER},action\na,1,2,blink\na,1,2,greets\n",
}
FACS_TEXTS = [
    *("", "neutral", "0", "4(B/C)+7B", "L12A", "A1B+B2", "4+glare", "12A+ref(24)", "12B ?", "AU06; AU12"),
    *("(R6 or R12)+R15", "(1B+2A)or(loses AU4)", "Chewing", "12ajr", "999", "12.0", "4 2x", "6/7+12", "no 4"),
]
CELL_VALUES = {
    "recording": ["a", "b", " a", "é/1"],
    "onset_s": ["1", "1.5", "1,5", "0:01", "1.250", "0", ""],
    "offset_s": ["2", "2.5", "2,5", "3 s", "1,900", "1.75"],
    "apex_s": ["", "NA", "1.6"],
    "kind": ["", "Micro", "mae"],
    "status": ["", "accepted", "REJECTED", "coded", "unreviewed"],
    "action_units": ["", "6+12", "1, 2", "-"],
    "action": ["", "", "AU12", "blink"],
    "face": ["", "1", "2"],
    "cut": ["", "end"],
    "score": ["", "0.5", "0,75"],
    "coder": ["", "Ann"],
    "note": ["", 'say "x"', "a;b"],
}
EVENT_FIELDS = ("onset_s", "apex_s", "offset_s", "status", "side", "peak", "cut", "during_speech")


def generate_table(generator):
    required, optional = list(CELL_VALUES)[:3], list(CELL_VALUES)[3:]
    columns = generator.sample([*required, *generator.sample(optional, 5)], 8)
    delimiter = generator.choice(",;\t|")
    rows = [[generator.choice(CELL_VALUES[column]) for column in columns] for _ in range(3)]
    quoted = [
        ['"' + cell.replace('"', '""') + '"' if delimiter in cell else cell for cell in row] for row in rows
    ]
    return generator.choice(["\n", "\r\n"]).join(map(delimiter.join, [columns, *quoted]))


GENERATED_TABLES = [generate_table(random.Random(seed)) for seed in range(300)]
TABLES = [*VALID_TABLES.values(), *INVALID_TABLES.values(), *GENERATED_TABLES]


def encode_table(text):
    return text.encode(errors="surrogateescape")


@pytest.fixture(scope="module")
def javascript_results():
    corpus = {
        "tables": [base64.b64encode(encode_table(text)).decode() for text in TABLES],
        "facsTexts": FACS_TEXTS,
    }
    output = subprocess.check_output([find_program("node"), SCRIPT], input=json.dumps(corpus).encode())
    results = json.loads(output)
    return {
        "tables": dict(zip(TABLES, results["tables"], strict=True)),
        "facsTexts": dict(zip(FACS_TEXTS, results["facsTexts"], strict=True)),
    }


def describe_annotations(annotations):
    """Return the fields that an event or an action has in both languages, in time order."""
    rows = []
    for annotation in sorted(
        annotations, key=lambda annotation: (annotation["onset_s"], annotation["offset_s"])
    ):
        is_action = annotation.get("action")
        own_fields = ("action", "onset_velocity") if is_action else ("kind", "score", "action_units", "label")
        rows.append([annotation[name] for name in (*EVENT_FIELDS, *own_fields)])
    return rows


def parse_in_python(text, directory):
    path = directory / "labels.csv"
    path.write_bytes(encode_table(text))
    try:
        codings = read_codings(path, all_coders=True)
    except MienspotError:
        return None
    return {
        (coding.recording, coding.face, coding.coder): {
            "events": describe_annotations(map(asdict, coding.expressions)),
            "actions": describe_annotations(map(asdict, coding.actions)),
            "coded": None if coding.coded is None else list(coding.coded),
            "action spans": sorted(
                (name, *span) for name, spans in coding.action_spans.items() for span in spans
            ),
            "facts": (coding.subject, coding.fps, coding.label, coding.micro_assessed),
        }
        for coding in codings
    }


def convert_javascript_codings(codings):
    if codings is None:
        return None
    converted = {}
    for coding in codings:
        annotations, facts = coding["annotations"], coding["facts"]
        spans = sorted((span["action"], span["onset_s"], span["offset_s"]) for span in coding["watched"])
        converted[coding["recording"], coding["face"], coding["coder"]] = {
            "events": describe_annotations(item for item in annotations if not item["action"]),
            "actions": describe_annotations(item for item in annotations if item["action"]),
            "coded": None if coding["isFullyCoded"] else [span[1:] for span in spans if not span[0]],
            "action spans": [span for span in spans if span[0]],
            "facts": (
                facts.get("subject", ""),
                facts.get("fps"),
                facts.get("label", ""),
                facts.get("micro_assessed", True),
            ),
        }
    return converted


@pytest.mark.parametrize("name", VALID_TABLES)
def test_parsers_read_the_same_codings(name, javascript_results, tmp_path):
    expected = parse_in_python(VALID_TABLES[name], tmp_path)
    assert expected
    assert convert_javascript_codings(javascript_results["tables"][VALID_TABLES[name]]) == expected


@pytest.mark.parametrize("name", INVALID_TABLES)
def test_parsers_refuse_the_same_tables(name, javascript_results, tmp_path):
    assert parse_in_python(INVALID_TABLES[name], tmp_path) is None
    assert javascript_results["tables"][INVALID_TABLES[name]] is None


def test_parsers_agree_on_generated_tables(javascript_results, tmp_path):
    valid_count = 0
    for text in GENERATED_TABLES:
        expected = parse_in_python(text, tmp_path)
        assert convert_javascript_codings(javascript_results["tables"][text]) == expected, text
        valid_count += expected is not None
    assert 50 < valid_count < 250


@pytest.mark.parametrize("text", FACS_TEXTS)
def test_parsers_agree_on_facs_text(text, javascript_results):
    expected, actual = parse_action_units(text), javascript_results["facsTexts"][text]
    assert (set(actual["present"]), set(actual["unknown"])) == (expected.present, expected.unknown)
    assert (actual["isCoded"], tuple(actual["notUnderstood"])) == (expected.coded, expected.not_understood)
