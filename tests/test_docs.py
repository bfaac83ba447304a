"""The manual is held to the product: its dictionary, its queries, its studies and its links."""

import re
from pathlib import Path

import pytest

from models.study.study_file import load_study
from warehouse.dictionary import dictionary

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_data_dictionary_is_current():
    assert (ROOT / "docs" / "warehouse.md").read_text() == dictionary(), "run `make docs`"


@pytest.mark.parametrize(
    "sql", blocks("questions.md", "sql"), ids=lambda sql: re.search(r"from (\w+)", sql)[1]
)
def test_every_question_has_an_answer(built, sql):
    assert built.query(sql).is_empty() == (
        "group_audit" in sql or "remedies" in sql
    )  # this study has neither


def test_the_study_files_examples_make_one_study(tmp_path):
    (tmp_path / "study.toml").write_text("".join(blocks("study-file.md", "toml")))
    study = load_study(tmp_path / "study.toml")
    assert len(list(study.sweep.cells("admissions", 0))) == 12 * 3 * 2 * 2


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
