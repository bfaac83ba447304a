import json

from models.advisors.consultation import plan
from models.advisors.prompt import profiles, system_prompt
from models.digests import digest
from models.study.advisor import Advisor
from models.study.loading import load_study
from tests.support.applicants import SETTING, applicants
from tests.support.tables import admissions, fitted


def test_the_prompt_gives_meanings_and_scales_but_not_the_conversions(tmp_path):
    prompt = system_prompt(admissions(tmp_path)[0])
    assert "wants to be admitted to the graduate programme." in prompt
    assert "- gpa: undergraduate grade average; from 0 to 4\n" in prompt
    assert "- essay: from lowest to highest, weak, fair, strong\n" in prompt
    other = SETTING.replace("conversion = 0.5", "conversion = 7").replace("causal = true", "")
    assert system_prompt(admissions(tmp_path, setting=other)[0]) == prompt


def test_a_users_text_is_not_a_template(tmp_path):
    setting = SETTING.replace("undergraduate grade average", "{{ 7 * 7 }} <b>")
    assert "{{ 7 * 7 }} <b>" in system_prompt(admissions(tmp_path, setting=setting)[0])


def test_a_profile_is_the_files_row_uncapped_without_label_or_id(tmp_path):
    setting, loaded = admissions(
        tmp_path, setting=SETTING.replace("fixed =", 'id = "number"\ncapped = true\nfixed =')
    )
    tables = fitted(loaded, agents=1000)
    expected = {row.pop("number"): row for row in applicants()}
    for agent_id, profile in zip(tables["agents"]["agent_id"], profiles(setting, tables), strict=True):
        del expected[agent_id]["decision"]
        assert json.loads(profile) == expected[agent_id]


def test_the_keys_of_stored_replies_never_change(tmp_path):
    """If this fails, an upgrade would make every user pay for their replies again."""
    setting, loaded = admissions(tmp_path)
    _, request = plan("a", Advisor(model="m"), setting, fitted(loaded)).calls[0]
    assert request.key[:16] == "ca9502f4e3cf6fa5"
    assert (
        digest([system_prompt(builtin) for builtin in load_study().settings.values()])[:16]
        == "383e850e7466970c"
    )
