"""The manual is held to the product: its dictionary, its queries, its studies and its links."""

import re
import tomllib

import pytest

from models.study.study_file import load_study
from tests.support.manual import PAGES, blocks
from warehouse.dictionary import dictionary


def test_the_data_dictionary_is_current():
    assert PAGES["warehouse"].read_text() == dictionary(), "run `make docs`"


@pytest.mark.parametrize("sql", blocks("questions", "sql"), ids=lambda sql: re.search(r"from (\w+)", sql)[1])
def test_every_question_has_an_answer(built, sql):
    assert built.query(sql).is_empty() == (
        "group_audit" in sql or "remedies" in sql
    )  # this study has neither


def test_the_study_files_examples_make_one_study(tmp_path):
    (tmp_path / "study.toml").write_text("".join(blocks("study-file", "toml")))
    study = load_study(tmp_path / "study.toml")
    assert len(list(study.sweep.cells("admissions", 0))) == 12 * 3 * 2 * 2 * 2


@pytest.mark.parametrize("page", PAGES)
def test_other_pages_hold_sound_toml_and_no_query_that_would_go_untested(page):
    assert all(map(tomllib.loads, blocks(page, "toml")))
    assert page == "questions" or not blocks(page, "sql")


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
