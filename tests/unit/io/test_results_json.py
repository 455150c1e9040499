import json
from dataclasses import replace

import numpy as np
import pytest
from example_codings import OBSERVATION, RESULT

from mienspot.core.errors import MienspotError
from mienspot.io.results_json import read_json, write_json


def write_edited(path, edit_entry, version=2):
    write_json(path, [RESULT])
    document = json.loads(path.read_text(encoding="utf-8"))
    edit_entry(document["recordings"][0])
    path.write_text(json.dumps(document | {"format_version": version}))
    return path


def test_result_round_trips_with_numpy_scalars(tmp_path):
    coding = replace(RESULT, coder="Ann", time_scale=4.0)
    observation = replace(OBSERVATION, fps=np.float32(25), micro_assessed=np.True_)
    write_json(tmp_path / "x.json", [replace(coding, observation=observation)])
    assert read_json(tmp_path / "x.json") == [coding]


def test_stored_keys_are_those_of_format_2(tmp_path):
    write_json(tmp_path / "x.json", [RESULT])
    document = json.loads((tmp_path / "x.json").read_text(encoding="utf-8"))
    (entry,) = document["recordings"]
    assert (document["format"], document["format_version"]) == ("mienspot-events", 2)
    assert " ".join(entry) == (
        "recording face subject label coder coded assessed_action_units media media_start_s time_scale "
        "has_player_times micro_assessed given_fps events actions action_spans duration_s fps observed "
        "unobserved eye_span_px noise_percent model settings candidates warnings"
    )
    assert " ".join(entry["events"][0]) == (
        "onset_s offset_s kind apex_s score action_units au_probabilities label status cut during_speech "
        "peak side rejection_reason unassessed_action_units"
    )
    assert " ".join(entry["actions"][0]) == (
        "action onset_s apex_s offset_s peak side onset_velocity during_speech cut status"
    )
    assert entry["action_spans"][1] == {"actions": ["AU12"], "spans": [[0, 30]]}


def test_format_1_below_20_fps_did_not_assess_micro_expressions(tmp_path):
    def downgrade(entry):
        del entry["micro_assessed"]
        entry["fps"] = 12.0

    assert not read_json(write_edited(tmp_path / "x.json", downgrade, version=1))[0].micro_assessed


@pytest.mark.parametrize(
    "value", [10**400, 1e308, "soon", [], float("nan")], ids=lambda value: str(value)[:5]
)
@pytest.mark.parametrize("key", ["offset_s", "apex_s", "media_start_s", "duration_s", "time_scale"])
def test_absurd_time_gets_one_line(tmp_path, key, value):
    def set_value(entry):
        (entry if key in entry else entry["events"][0])[key] = value

    with pytest.raises(MienspotError, match=r"x\.json, recording 1: .*Correct it"):
        read_json(write_edited(tmp_path / "x.json", set_value))


def test_other_programs_json_is_refused_without_parsing(tmp_path, monkeypatch):
    (tmp_path / "x.json").write_text('{"recordings": [{}, {}]}')
    monkeypatch.delattr(json, "loads")
    with pytest.raises(MienspotError, match="not JSON that mienspot wrote"):
        read_json(tmp_path / "x.json")
