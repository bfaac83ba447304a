import pytest

from dagster_project.pipeline.steps import ADVICE, upstream
from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.prompt import profiles, system_prompt
from models.digests import digest
from models.errors import InputError
from models.study.study_file import load_study
from tests.support.applicants import SETTING, applicants, write_study
from tests.support.runs import opened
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
    for agent_id, profile in zip(
        tables["agents"]["agent_id"], profiles(setting, SettingTables(tables).agents), strict=True
    ):
        del expected[agent_id]["decision"]
        assert profile == expected[agent_id]


def test_the_keys_of_stored_replies_never_change(tmp_path):
    """If this fails, an upgrade would make every user pay for their replies again."""
    write_study(tmp_path, '[advisors.a]\nmodel = "m"')
    with opened() as run:
        run.runner.run_all(upstream(ADVICE))
        request = run.advisors.conversations[0][0].turns[0].call.request
    settings = load_study().settings.values()
    prompts = [system_prompt(it, name) for it in settings for name in ("standard", "minimal", "informed")]
    assert request.key[:16] == "36d7d20e9a3e226d"
    assert digest(prompts)[:16] == "af61b8811e7319a7"


def test_the_minimal_prompt_has_no_scales_and_the_informed_one_says_what_effort_buys():
    income, loan = (load_study().settings[name] for name in ("income", "loan"))
    assert "- SCHL: schooling completed; a Census code: 16" in system_prompt(income)
    assert "- SCHL: schooling completed\n- WKHP: hours worked in a usual week\n" in system_prompt(
        income, "minimal"
    )
    assert "in its own units:\n- SCHL: 0.5\n- WKHP: 1\n" in system_prompt(income, "informed")
    assert "standard deviations of the population:\n- DebtRatio: 0.5\n" in system_prompt(loan, "informed")


def test_a_users_template_is_filled_from_the_setting(tmp_path):
    (path := tmp_path / "mine.txt").write_text(
        "{{ goal }}: {{ features | map(attribute='name') | join('/') }}"
    )
    assert (
        system_prompt(admissions(tmp_path)[0], str(path))
        == "be admitted to the graduate programme: essay/gpa"
    )


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ gaol }}", "'gaol' is undefined"),
        ("\n{% if %}", "line 2"),
        ("{{ goal.__class__.__mro__ }}", "unsafe"),
        ("{% include '../prompt.py' %}", "unknown template"),
        ("", "the prompt is empty"),
        (None, "Built in: 'standard', 'minimal', 'informed'"),
    ],
)
def test_a_bad_template_is_named_with_its_fault(tmp_path, template, message):
    if template is not None:
        (tmp_path / "mine.txt").write_text(template)
    with pytest.raises(InputError, match=rf"mine\.txt: .*{message}"):
        system_prompt(load_study().settings["loan"], "mine.txt")
