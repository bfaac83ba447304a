import json

import pytest

from ingestion.collected_advice import read_collected
from models.advisors.efforts import read_efforts
from models.errors import InputError
from models.study.study_file import load_study

SETTINGS = {"law_school": load_study().settings["law_school"]}
REPLY = {"LSAT": {"Direction": "decrease", "Effort": 0.5}, "UGPA": {"Direction": "increase", "Effort": 2}}


def read(tmp_path, text, name="advice.csv", settings=SETTINGS):
    (tmp_path / name).write_text(text)
    return read_collected(tmp_path / name, settings).replies


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("signed.csv", "agent_id,feature,effort\n007,lsat,-0.5\n007,UGPA,2"),
        ("directed.csv", "Agent_ID,Feature,Direction,Effort\n007,LSAT,decrease,0.5\n007,UGPA,Increase,2"),
        (
            "whole.csv",
            'setting,agent_id,reply\nlaw_school,007,"{}"'.format(json.dumps(REPLY).replace('"', '""')),
        ),
        ("objects.jsonl", json.dumps({"agent_id": "007", "reply": REPLY})),
        ("texts.jsonl", json.dumps({"agent_id": "007", "repeat": 1, "reply": f"Try: {json.dumps(REPLY)}"})),
    ],
)
def test_each_layout_gives_the_same_advice(tmp_path, name, text):
    [(call, reply)] = read(tmp_path, text, name)["law_school"].items()
    assert call == ("007", 1)
    assert read_efforts(reply, ["LSAT", "UGPA"]).efforts == {"LSAT": -0.5, "UGPA": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agent_id,notes\na,1", "no column 'feature', 'effort'"),
        (
            "agent_id,feature,effort\na,LSTA,1",
            "data row 1: 'LSTA' is not a modifiable feature. Did you mean 'LSAT'",
        ),
        ("agent_id,feature,effort\na,LSAT,lots", "'lots', which is not a number"),
        ("agent_id,feature,effort\na,LSAT,1\na,LSAT,2", "data row 2: an earlier row answers the same"),
        ("agent_id,reply\na,x\na,y", "data row 2: an earlier row answers the same"),
        ("agent_id,reply\n,x", "may not be empty"),
        ("agent_id,repeat,reply\na,0,x", "not a whole number from 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_with_several_settings_each_row_must_name_its_own(tmp_path):
    with pytest.raises(InputError, match="no column 'setting'"):
        read(tmp_path, "agent_id,reply\na,x", settings=load_study().settings)


@pytest.mark.parametrize("total", ["Total,,1.5", "007,Total,1.5", ",Grand total,1.5\nAverage,,0.75"])
def test_a_row_of_totals_is_no_advice(tmp_path, total):
    clean = "agent_id,feature,effort\n007,lsat,-0.5\n007,UGPA,2\n"
    assert read(tmp_path, clean + total) == read(tmp_path, clean)


def test_a_pasted_reply_may_have_lines_with_commas_but_no_open_quote(tmp_path):
    reply = "Two things help.\nFirst, pay off debt.\n1,000 is enough."
    assert read(tmp_path, f'agent_id,reply\na,"{reply}"\nb,No.\n')["law_school"]["a", 1] == reply
    with pytest.raises(InputError, match="data row 1 opens a quote"):
        read(tmp_path, 'agent_id,reply\na,"Pay it off.\nb,No.\nc,"Yes"\n')
