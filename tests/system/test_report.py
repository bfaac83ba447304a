"""The report of a crowded study, in a browser and in LaTeX: eight advisors, three groups, awkward names."""

import json
import random
import re
import shutil
import subprocess

import polars as pl
import pytest

from tests.support.applicants import SETTING, write_study
from tests.support.endpoint import FakeEndpoint, advice, completion
from tests.support.runs import Built, counterplay

pytestmark = pytest.mark.system

SCRIPT = "<script>"
AWKWARD = "o'brien & {{ co }} 100%"
ADVISORS = ["steady", "wary", "Vendor/Large-Model-235B-A22B-Instruct", AWKWARD, "a", "b", "c", "few"]

LAYOUT_FAULTS = """() => {
    const faults = [], inside = (a, b) =>
        a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
    const meet = (a, b) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
    for (const chart of document.querySelectorAll("svg")) {
        const texts = [...chart.querySelectorAll("text:not([opacity='0'])")].filter(text => text.textContent);
        const boxes = texts.map(text => text.getBoundingClientRect());
        if (!chart.querySelector(".role-mark path")) faults.push(`empty: ${chart.textContent}`);
        boxes.forEach((box, number) => {
            const text = texts[number].textContent;
            if (!inside(box, chart.getBoundingClientRect())) faults.push(`clipped: ${text}`);
            if (boxes.slice(number + 1).some(other => meet(box, other))) faults.push(`overlaps: ${text}`);
        });
    }
    return faults;
}"""


def advise(body):
    if body["model"] == "steady":
        return completion(advice(body))
    chance, efforts = random.Random(json.dumps(body)), json.loads(advice(body))
    for entry in efforts.values():
        entry["Effort"] = round(chance.betavariate(1 + len(body["model"]) % 4, 4), 1)
    return completion(json.dumps(efforts))


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    setting = SETTING.replace("features.essay]", f'features."{SCRIPT}"]\ncolumn = "essay"')
    with FakeEndpoint() as server:
        server.behave = advise
        tables = {
            name: f'[advisors."{name}"]\nmodel = "{name}"\nbase_url = "{server.url}"\n' for name in ADVISORS
        }
        tables["few"] += "agents = 3\n"
        tables["wary"] += 'audit_groups = true\ncompare_to = "gpt-5"\n'
        write_study(folder, "[settings.law_school]\n" + "".join(tables.values()), setting=setting, agents=120)
        for seed in (0, 1):
            done = counterplay("run", "--offline", "--seed", seed, cwd=folder)
            assert done.returncode == 0, done.stderr
    return Built(folder, done)


def test_it_loads_alone_shows_names_as_text_and_has_the_views_numbers(crowded, page):
    heard = []
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, lambda what: heard.append(getattr(what, "url", what)))
    page.goto(address := crowded.home.report.as_uri())
    assert (heard, page.locator("script").count()) == ([address], 0)
    assert crowded.home.report.stat().st_size < 5e6
    assert page.locator("svg text", has_text=f"{SCRIPT} (not causal)").count() == 1
    assert page.locator("[data-name=table_1] td", has_text=SCRIPT).count() == 1

    table = page.locator("[data-name=table_2]")
    header = [text.replace("\n", "") for text in table.locator("thead th").all_inner_texts()]
    for number, setting in enumerate(["admissions", "law_school"]):
        cells = table.locator("tbody").nth(number).locator("tr").nth(1).locator("td").all_inner_texts()
        shown = dict(zip(header, cells, strict=True))
        for row in crowded.query("from score_increase where setting = ?", setting).rows(named=True):
            if not row["responder"].startswith("theory:"):
                figure = f"{row['estimate']:.3f}"
                assert shown[row["responder"]].rstrip("†") == figure
                finding = (
                    page.locator(".card")
                    .nth(number)
                    .locator("li")
                    .filter(has=page.get_by_text(row["responder"], exact=True))
                )
                assert figure in finding.inner_text()


@pytest.mark.parametrize("width", [1280, 360])
def test_no_chart_is_clipped_crowded_or_empty(crowded, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(crowded.home.report.as_uri())
    assert page.locator("svg").count() == (2 + 1 + 3 + 2 + 3 + 6 + 1 + 2) + (2 + 1 + 3 + 2 + 3 + 3 + 1 + 2)
    assert page.evaluate(LAYOUT_FAULTS) == []


def test_each_doubt_stands_beside_its_number(crowded, page):
    page.goto(crowded.home.report.as_uri())

    def flags(card, responder):
        finding = (
            page.locator(".card").nth(card).locator("li").filter(has_text=re.compile(f"^\\s*{responder}\\s"))
        )
        return set(finding.locator(".flag").all_inner_texts())

    assert "constant advice" in flags(0, "steady") - flags(0, "wary")
    assert "small sample" in flags(0, "few") - flags(0, "wary")
    assert {"synthetic data", "published mean"} <= flags(1, "published:gpt-5") - flags(0, "theory")


def test_the_export_has_the_views_numbers_and_its_latex_compiles(crowded, tmp_path):
    done = counterplay(
        "report", "--home", crowded.home.folder, "--export", "paper", "--open", env={"BROWSER": "echo"}
    )
    assert crowded.home.report.as_uri() in done.stdout
    pictures = sorted((tmp_path / "paper" / "figures").iterdir())
    assert [picture.read_bytes()[:4] for picture in pictures] == [b"%PDF", b"<svg"] * 37
    assert all("SYNTHETIC" in picture.read_text() for picture in pictures[1::2] if "law_" in picture.name)
    scores = crowded.query("from score_increase where responder = ?", AWKWARD)["estimate"]
    assert pl.read_csv("paper/tables/table_2.csv").filter(metric="Score increase")[AWKWARD].equals(scores)

    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex: `make latex` installs Debian's")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
    compiled = subprocess.run(command, cwd="paper", capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout[-2000:]
