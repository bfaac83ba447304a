import pytest

from models.errors import InputError
from models.study.study_file import Overrides, load_study
from tests.support.applicants import SETTING


def study(tmp_path, text, **flags):
    path = tmp_path / "study.toml"
    path.write_text(text, encoding="utf-8")
    return load_study(path, Overrides(**flags))


def test_without_a_file_the_study_is_the_papers_five_settings_and_the_embedded_model():
    default = load_study()
    assert list(default.settings) == ["hiring", "income", "law_school", "loan", "public_assistance"]
    assert default.agents == 1000
    assert default.seed == 0
    [(name, advisor)] = default.advisors.items()
    assert name == "local"
    assert advisor.embedded
    assert advisor.agents == 20
    assert advisor.model == "HuggingFaceTB/SmolLM3-3B"
    assert advisor.prompt == "aims"


def test_a_study_that_names_an_earlier_model_asks_it_as_before(tmp_path):
    (path := tmp_path / "study.toml").write_text(
        'advisors.local.model = "HuggingFaceTB/SmolLM2-360M-Instruct"'
    )
    advisor = load_study(path).advisors["local"]
    assert advisor.prompt == "standard"
    assert advisor.agents == 20
    assert not advisor.fallback


def test_a_key_in_the_environment_adds_no_advisor(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-anything")
    assert list(load_study().advisors) == ["local"]


def test_a_builtin_name_overrides_only_the_keys_given(tmp_path):
    [hiring] = study(tmp_path, "[settings.hiring.features.ComputerSkills]\nconversion = 2").settings.values()
    assert {name: feature.conversion for name, feature in hiring.features.items()} == {
        "Education": 1,
        "ComputerSkills": 2,
        "YearsCode": 2,
        "PreviousSalary": 2,
    }
    assert hiring.features["ComputerSkills"].causal
    assert load_study().settings["hiring"].features["ComputerSkills"].conversion == 1


def test_a_group_on_another_column_inherits_nothing(tmp_path):
    text = '[settings.hiring]\ngroup = { column = "Gender", reference = "Man" }'
    assert study(tmp_path, text).settings["hiring"].group.names == {}


def test_data_is_relative_to_the_study_file(tmp_path):
    assert study(tmp_path, SETTING).settings["admissions"].data == str(tmp_path / "applicants.csv")


def test_flags_win_over_the_file(tmp_path):
    text = f'agents = 5\nseed = 3\n{SETTING}\n[advisors.a]\nmodel = "m"\nconcurrency = 2'
    flags = {"models": ["x"], "base_url": "http://localhost:1/v1/", "concurrency": 9}
    loaded = study(tmp_path, text, agents=7, seed=0, settings=["loan"], **flags)
    assert loaded.agents == 7
    assert loaded.seed == 0
    assert list(loaded.settings) == ["loan"]
    assert {name: (a.endpoint, a.concurrency) for name, a in loaded.advisors.items()} == {
        "a": ("https://api.openai.com/v1", 9),
        "x": ("http://localhost:1/v1", 9),
    }
    assert study(tmp_path, text, no_llm=True).advisors == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agent = 5", "unknown key 'agent'. Did you mean 'agents'?"),
        ('agents = "5"', "agents: should be a valid integer"),
        ("agents = 0", "agents: should be greater than or equal to 1"),
        ("agents = ", "not valid TOML"),
        ('schedule.cron = "daily"', "schedule.cron: should have five fields"),
        ('schedule.timezone = "Europe/Pariss"', "Did you mean 'Europe/Paris'?"),
        ("", "the study file is empty"),
        ("```toml\nseed = 1\n```", "Remove the ``` lines"),
        ("feasible = 1", "feasible: should be a valid boolean"),
        ('[settings.mine]\nlike = "lone"', "mine.like: not built in. Did you mean 'loan'?"),
        ("settings = 3", "write each as its own table"),
        ("[settings.lone]", "settings.lone: not a built-in setting. Did you mean 'loan'?"),
        (SETTING.replace("causal", "casual"), "features.gpa: unknown key 'casual'. Did you mean 'causal'?"),
        (SETTING.replace("conversion = 2", "conversion = nan"), "essay.conversion: should be a finite"),
        (SETTING.replace("goal =", "# goal ="), "admissions.goal: this key is required"),
        (SETTING.replace('"age"]', '"gpa"]'), "'gpa' is both a feature and a fixed input"),
        (SETTING.replace('"age"]', '"Decision"]'), "the label column 'decision' cannot also be an input"),
        (SETTING.replace('column = "campus"', 'column = "gpa"'), "the group never changes"),
        (SETTING.replace("max = 4", "max = -1"), "min should be below max"),
        ('[advisors."published:x"]\nmodel = "m"', "kept for theory and the paper's means"),
        ('[advisors.a]\nmodel = "m"\nextra = { n = 5 }', "'n' cannot be an extra field"),
        ('[advisors.a]\nmodel = "m"\nprice = { input = 1 }', "price.output: this key is required"),
        ('[advisors.a]\nmodel = "m"\nbase_url = "localhost:80"', "should be an address such as"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError) as caught:
        study(tmp_path, text)
    assert "study.toml: " in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"settings": ["hirng"]}, "Did you mean 'hiring'"),
        ({"base_url": "http://localhost/v1"}, "Name the model with --model"),
        ({"no_llm": True, "models": ["m"]}, "only one of them"),
        ({"seed": -1}, "seed: should be greater"),
    ],
)
def test_bad_flags_are_named(flags, message):
    with pytest.raises(InputError, match=message):
        load_study(overrides=Overrides(**flags))


def test_a_secret_in_an_address_is_refused_without_being_repeated():
    with pytest.raises(InputError, match="no password") as caught:
        load_study(overrides=Overrides(models=["m"], base_url="https://me:hunter2@example.org/v1"))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_study_saved_on_windows_is_read(tmp_path, encoding):
    (file := tmp_path / "study.toml").write_bytes("seed = 3\r\nagents = 7\r\n".encode(encoding))
    assert load_study(file).agents == 7


def test_a_key_at_the_top_is_for_every_setting_that_does_not_give_its_own(tmp_path):
    text = 'feasible = true\n[settings.loan]\n[settings.free]\nlike = "loan"\nfeasible = false'
    assert {name: it.feasible for name, it in study(tmp_path, text).settings.items()} == {
        "free": False,
        "loan": True,
    }


def test_a_builtin_setting_on_your_own_file_stays_on_this_machine(tmp_path):
    assert not study(tmp_path, '[settings.loan]\ndata = "book.csv"').settings["loan"].allow_remote


@pytest.mark.parametrize(
    ("table", "is_allowed"),
    [
        ({"loan": {}}, True),
        ({"loan": {"capped": False, "features": {"DebtRatio": {"conversion": 1}}}}, True),
        ({"mine": {"like": "loan"}}, False),
        ({"loan": {"data": "mine.csv"}}, False),
        ({"loan": {"fixed": ["postcode"]}}, False),
        ({"loan": {"features": {"DebtRatio": {"column": "dti"}}}}, False),
        ({"mine": {"like": "loan", "allow_remote": True}}, True),
    ],
)
def test_only_a_built_in_settings_public_columns_may_leave_the_machine_unasked(table, is_allowed):
    [setting] = load_study(given={"settings": table}).settings.values()
    assert setting.allow_remote == is_allowed


def test_only_the_built_in_settings_make_impossible_moves():
    settings = load_study(given={"settings": {"loan": {}, "mine": {"like": "loan"}}}).settings
    assert {name: it.feasible for name, it in settings.items()} == {"loan": False, "mine": True}


def test_a_reach_replaces_a_built_in_features_conversion_and_no_other(tmp_path):
    features = (
        study(tmp_path, '[settings.loan]\nfeatures.DebtRatio.reach.down = "20%"').settings["loan"].features
    )
    built_in = load_study().settings["loan"].features
    assert (features["DebtRatio"].reach.down, features["DebtRatio"].conversion) == ("20%", None)
    assert features["DebtRatio"].causal
    assert built_in["DebtRatio"].conversion == 0.5
    assert features["MonthlyIncome"] == built_in["MonthlyIncome"]
