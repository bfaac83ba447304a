"""A crowded study's report in a browser, in print and in LaTeX: eight advisors, four groups, odd names."""

import json
import random
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.applicants import SETTING, applicants, write_study
from tests.support.endpoint import FakeEndpoint, advice, completion
from tests.support.manual import words
from tests.support.runs import Built, counterplay

pytestmark = pytest.mark.system

SCRIPT = "<script>"
AWKWARD = "o'brien & {{ co }} 100%"
ADVISORS = ["steady", "wary", "Vendor/Large-Model-235B-A22B-Instruct", AWKWARD, "a", "b", "c", "few"]
CHARTS = 2 + (2 + 2 + 2 + 1 + 2 + 2 + 3 + 2 + 3 + 6 + 1 + 2) + (2 + 3 + 2 + 1 + 3 + 2 + 3 + 3 + 1 + 2)

LAYOUT_FAULTS = """() => {
    const faults = [], inside = (a, b) =>
        a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
    const meet = (a, b) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
    for (const chart of document.querySelectorAll("svg")) {
        const texts = [...chart.querySelectorAll("text:not([opacity='0'])")].filter(text => text.textContent);
        const boxes = texts.map(text => text.getBoundingClientRect());
        const marks = chart.querySelector(".role-mark path, header .role-mark line");
        if (!marks) faults.push(`empty: ${chart.textContent}`);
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
        tables["a"] += "agents = 20\n"
        tables["wary"] += 'audit_groups = true\ncompare_to = "gpt-5"\n'
        rows = [
            row | {"campus": "annexe"} if number % 30 == 0 else row for number, row in enumerate(applicants())
        ]
        setting = setting.replace("fixed =", "remedies = { rounds = 1 }\nfixed =")
        write_study(
            folder,
            "[settings.law_school]\n" + "".join(tables.values()),
            rows=rows,
            setting=setting,
            agents=160,
        )
        for seed in (0, 1):
            done = counterplay("run", "--offline", "--seed", seed, cwd=folder)
            assert done.returncode == 0, done.stderr
    return Built(folder, done)


def unfold(page, address):
    page.goto(address)
    page.locator(".fold").evaluate_all("folds => folds.forEach(it => it.open = true)")


def test_it_loads_alone_shows_names_as_text_and_has_the_views_numbers(crowded, page):
    heard = []
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, lambda what: heard.append(getattr(what, "url", what)))
    unfold(page, address := crowded.home.report.as_uri())
    assert heard == [address]
    assert page.locator("script").count() == 1
    assert crowded.home.report.stat().st_size < 5e6
    assert page.locator("svg text", has_text=f"{SCRIPT} (not causal)").count() == 1
    assert page.locator(".memo td", has_text=SCRIPT).count()

    for number, setting in enumerate(["admissions", "law_school"]):
        lines = page.locator("[data-name=responder_gains] tbody").nth(number).locator("tr").all_inner_texts()
        shown = {name: gain.rstrip("†") for name, _, gain, *_ in (line.split("\t") for line in lines)}
        gains = crowded.query(
            "select responder, estimate from score_increase where setting = ?", setting
        ).rows()
        assert shown == {name: f"{gain:.3f}" for name, gain in gains} | {"few": "–"}


def test_the_first_screen_is_short_and_says_what_happens_and_what_to_do(built, crowded, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    for study in (built, crowded):
        page.goto(study.home.report.as_uri())
        assert len(words(page.locator("header").inner_text() + page.locator("nav").inner_text())) < 300
        assert page.locator("header svg").count() == 2
        assert all(page.locator("header td").all_inner_texts())
    [verdict] = crowded.rows("from verdicts where setting = 'admissions'")
    rates = f"{verdict['acceptance_rate_today']:.1%} → {verdict['acceptance_rate']:.1%}"
    assert page.locator("header .accepted").first.inner_text().startswith(rates)
    memo = page.locator(".memo").first.inner_text()
    assert [name for name in ADVISORS if not re.search(rf"[ :]{re.escape(name)}[\s,]", memo)] == []


def test_the_controls_give_the_views_figures_and_move_the_curve(crowded, page):
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(crowded.home.report.as_uri())
    memo, chance = page.locator(".memo").last, random.Random(0)
    curve = crowded.query("from cutoff_curve where setting = 'law_school'")

    def heights(line):
        return [float(it) for it in re.findall(r",([\d.]+)", line)]

    chapter = crowded.home.report.read_text().partition('id="setting-2"')[2]
    drawn = re.findall(r'lines_marks.*?<path d="(.*?)"', chapter)[1]
    line = memo.locator(".lines_marks path").last
    assert heights(line.get_attribute("d")) == pytest.approx(heights(drawn), abs=0.06)
    assert not memo.locator("mark:visible").count()
    for responder in curve["responder"].unique().sort():
        memo.locator("[name=responder]").select_option(label=responder)
        for name in ("adoption", "threshold"):
            for key in ["Home", *["ArrowRight"] * chance.randint(2, 8)]:
                memo.locator(f"[name={name}]").press(key)
        share, cutoff, _ = memo.locator(".value").all_text_contents()
        rows = curve.filter(responder=responder, adoption=float(share.rstrip("%")) / 100).sort("threshold")
        figures = dict(rows.filter(accepts_if=cutoff)["metric", "estimate"].rows())
        accepted, bad_rate, ratio = (it.split()[0] for it in memo.locator("output").all_inner_texts())
        assert accepted == f"{figures['acceptance_rate']:.1%}"
        assert float(bad_rate.rstrip("%")) == pytest.approx(100 * figures["bad_rate"], abs=0.0501)
        assert ratio == "–" or float(ratio) == pytest.approx(figures["lowest_impact_ratio"], abs=0.01)
        shown = heights(line.get_attribute("d"))
        bad_rates = rows.filter(metric="bad_rate")["estimate"][: len(shown)]
        assert np.corrcoef(shown, bad_rates)[0, 1] < -0.999
        assert memo.locator(".chosen").get_attribute("transform")[10:-1] in line.get_attribute("d")
        assert memo.locator("svg text", has_text=f"{share} follow").count()
    assert memo.get_by_text("This is a what-if").is_visible()
    memo.get_by_role("button", name="Reset").press("Enter")
    expect(memo.locator("mark:visible")).to_have_count(0)
    assert heights(line.get_attribute("d")) == pytest.approx(heights(drawn), abs=0.06)


SMALLEST_POINTS = """() => Math.min(...[...document.querySelectorAll("p, li, td, th, span, text")]
    .filter(each => each.textContent.trim() && each.getClientRects().length)
    .map(each => {
        const chart = each.ownerSVGElement;
        const scale = chart ? chart.getBoundingClientRect().width / chart.viewBox.baseVal.width : 1;
        return 0.75 * scale * parseFloat(getComputedStyle(each).fontSize);
    }))"""


def test_each_memo_prints_on_one_page_and_no_text_is_under_7_points(crowded, page):
    page.goto(crowded.home.report.as_uri())
    page.locator("[name=adoption]").first.press("ArrowRight")
    page.locator(".evidence > summary").last.click()
    page.pdf(path="report.pdf", prefer_css_page_size=True)
    pages = [" ".join(each.extract_text().split()) for each in PdfReader("report.pdf").pages]
    memos = [text for text in pages if "Who was studied" in text]
    assert ["What this rests on" in text and "fit of the models." in text for text in memos] == [True, True]
    assert ["This is a what-if" in text for text in memos] == [True, False]
    assert "changed from 30%" in memos[0]
    unfold(page, crowded.home.report.as_uri())
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate(SMALLEST_POINTS) >= 7
    assert page.evaluate(LAYOUT_FAULTS) == []


def test_on_a_phone_a_scrolled_table_keeps_its_row_labels(crowded, page):
    page.set_viewport_size({"width": 360, "height": 800})
    unfold(page, crowded.home.report.as_uri())
    table = page.locator("[data-name=table_2] .scroll")
    assert table.evaluate("each => { each.scrollLeft = 1000; return each.scrollLeft }") > 300
    assert [0 < table.locator(cell).first.bounding_box()["x"] < 40 for cell in ("td", ".band span")] == [
        True,
        True,
    ]


@pytest.mark.parametrize("width", [1280, 360])
def test_no_chart_is_clipped_crowded_or_empty(crowded, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    unfold(page, crowded.home.report.as_uri())
    assert page.locator("svg").count() == CHARTS
    assert page.evaluate(LAYOUT_FAULTS) == []


def test_each_doubt_stands_beside_its_number(crowded, page):
    unfold(page, crowded.home.report.as_uri())

    def flags(setting, responder):
        findings = page.locator(".findings").nth(setting).locator("li")
        return set(
            findings.filter(has_text=re.compile(f"^\\s*{responder}\\s")).locator(".flag").all_inner_texts()
        )

    assert "constant advice" in flags(0, "steady") - flags(0, "wary")
    assert "small sample: 20 agents" in flags(0, "a") - flags(0, "wary")
    assert "synthetic data" in flags(1, "theory") - flags(0, "theory")
    assert page.locator("svg text", has_text="a (n = 20)").count()
    assert page.locator("[title]").count() == 0  # no meaning hides in a tooltip
    assert "no model asked (published:gpt-4.1" in page.locator("[data-name=table_2] .warnings").inner_text()


def letters(text):
    """What is left of a text once it has been set, wrapped and read back."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())


def test_the_export_has_the_views_numbers_and_every_warning_of_the_page(crowded, page):
    done = counterplay(
        "report", "--home", crowded.home.folder, "--export", "paper", "--open", env={"BROWSER": "echo"}
    )
    assert crowded.home.report.as_uri() in done.stdout
    pictures = sorted(Path("paper/figures").iterdir())
    assert [picture.read_bytes()[:4] for picture in pictures] == [b"%PDF", b"<svg"] * CHARTS
    scores = crowded.query("from score_increase where responder = ?", AWKWARD)["estimate"]
    table = pl.read_csv("paper/tables/table_2.csv").filter(metric="Score increase")
    assert table[AWKWARD].equals(scores)
    assert "constant advice (steady)" in table["warnings"][0]

    unfold(page, crowded.home.report.as_uri())
    for number, setting in enumerate(["admissions", "law_school"], start=1):
        for figure in page.locator(f"#setting-{number} figure").all():
            name, notes = figure.get_attribute("data-name"), figure.locator("figcaption p, .warnings li")
            files = [*Path("paper/figures").glob(f"{setting}-{name}-*.pdf")]
            for text in (letters(PdfReader(file).pages[0].extract_text()) for file in files):
                assert [note for note in notes.all_inner_texts() if letters(note) not in text] == []
            assert bool(files) != Path(f"paper/tables/{setting}-{name}.tex").exists()
    fragment = Path("paper/tables/table_2.tex").read_text()
    assert all(
        it in fragment for it in ("not the paper's", "constant advice (steady", "(a: 20 agents", "dagger")
    )

    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex: `make latex` installs Debian's")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
    compiled = subprocess.run(command, cwd="paper", capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout[-2000:]
    printed = letters("".join(each.extract_text() for each in PdfReader("paper/tables.pdf").pages))
    warnings = {
        re.sub(r" \(.*?\): ", ": ", it).lstrip("† ") for it in page.locator(".warnings li").all_inner_texts()
    }
    assert {it.split(":")[0] for it in warnings} > {
        "constant advice",
        "group withheld",
        "caveat on retrained",
    }
    assert [it for it in warnings if not all(letters(part) in printed for part in it.split(": ", 1))] == []
