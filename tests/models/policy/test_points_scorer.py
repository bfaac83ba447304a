"""A points card, against sums made by hand."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from dagster_project.pipeline import steps
from models.errors import InputError
from models.policy.user.card_bins import listed
from models.ranges import Interval, read_interval
from tests.support.borrowers import borrowers, lender, save

CARD = """Variable,Bin,Points
base,,500
income,< 40,10
,"[40, 55)",40
,55+,70
,-7,55
,missing,5
cards,0,0
cards,1-2,20
cards,3,5
home,"rent, family",10
home,other,30
"""
POLICY = 'points = "card.csv", threshold = 570, points_to_double_odds = 20, high_is_good = true'
FEATURES = "income = { missing = [-7, -8], conversion = 2 }, cards = {}"


def carded(card=CARD, keys=', gap_codes = "missing"', scores=None, **options):
    people = borrowers()
    gaps = [people.id % 10 == 0, people.id % 11 == 0, people.id % 13 == 0]
    people["income"] = np.select(gaps, [-7, -8, np.nan], people.income)
    Path("card.csv").write_text(card)
    people = people.assign(own=scores(people)) if scores else people
    return save(people), lender(POLICY + keys, FEATURES, 'gaps = "keep"\nfixed = ["home"]', **options)


def by_hand(people, points_of_code=5):
    income = people.income
    points = np.select(
        [income == -7, income == -8, income.isna(), income < 40, income < 55],
        [55, points_of_code, 5, 10, 40],
        70,
    )
    return (
        500 + points + people.cards.map({0: 0, 1: 20, 2: 20, 3: 5}) + np.where(people.home == "own", 30, 10)
    )


def test_scores_and_the_threshold_show_in_points():
    people, found = carded(last=steps.SCORES, agents=60)
    points = by_hand(people).set_axis(people.id)
    assert found.scores == pytest.approx(1 / (1 + 2 ** ((570 - points) / 20)), abs=1e-12)
    assert (found.game.policy.accepts(found.scores) == (points >= 570)).all()
    assert found.tables["decision_rules"]["threshold_points"].item() == 570

    least = found.tables["scored_responses"].filter(responder="theory:min_cost")
    assert least["points_before"].to_list() == points[least["agent_id"].cast(int).to_list()].to_list()
    assert least.filter(least["points_after"] != least["points_before"])["points_after"].min() >= 570


def test_a_move_earns_the_bin_that_it_reaches_and_a_gap_never_moves():
    people, found = carded()
    after = people.assign(income=people.income.where(~(people.income > 0), (people.income + 4.7).round(2)))
    after["cards"] = np.maximum(people.cards - 1, 0)  # below the first bin, a move stays in it
    expected = 1 / (1 + 2 ** ((570 - by_hand(after)) / 20))
    assert found.moved(income=4.7, cards=-1.9) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("< 40", "<= 40", "data row 3: the bins '<= 40' and '[40, 55)' of 'income' overlap"),
        ("cards,3,5\n", "", "'cards' has no bin for '3'"),
        (",missing,5\n", "", "Add a row for it, or for `missing`"),
        ("home,other,30\n", "", "'home' has no bin for 'own'"),
        ("55+", '"55,000+"', "'55,000+' is no bin of numbers"),
        ("cards,0", "carts,0", "Did you mean 'cards'?"),
        ("cards,3,5", "cards,3,", "every row needs its points"),
        (",missing,5", ",,5", "data row 6 has neither an input nor a bin"),
        ("Points", "Weight", "the columns input, bin and points"),
    ],
)
def test_a_mistake_in_a_card_is_named(old, new, message):
    with pytest.raises(InputError) as caught:
        carded(CARD.replace(old, new))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "interval"),
    [
        ("(-inf, 2.5]", Interval(-math.inf, 2.5, has_low=False)),
        ("≥ 1e3", Interval(1000)),
        ("1 <= x < 5", Interval(1, 5, has_high=False)),
        ("-5–-1", Interval(-5, -1)),
        ("10 to <20", Interval(10, 20, has_high=False)),
        ("-7", Interval(-7, -7)),
        ("1,000", None),
        ("low -< 30", Interval(high=30, has_high=False)),
        (">=30 & <60", Interval(30, 60, has_high=False)),
        ("[1 ~ 3)", Interval(1, 3, has_high=False)),
        ("x_2 < 30", Interval(high=30, has_high=False)),
    ],
)
def test_bins_are_read_as_they_are_written(text, interval):
    assert read_interval(text) == interval


def test_a_bin_may_list_several_things():
    assert listed("['rent' 'a, b']") == ["rent", "a, b"]
    assert listed("[1,5)%,%missing") == ["[1,5)", "missing"]
    assert listed("-7, -8") == ["-7", "-8"]
    assert listed("<ArrowStringArray>\n['rent', 'own']\nLength: 2, dtype: str") == ["rent", "own"]
    assert listed("[0, 3]", is_category=True) == listed("0,3", is_category=True) == ["0", "3"]


def test_a_bin_that_loses_its_people_to_other_is_a_warning():
    check = carded(CARD.replace("rent,", "rented,"))[1].check("policy_knows_cells")
    assert not check["passed"]
    assert "'rented' of 'home' is not in the data" in check["observed"]


@pytest.mark.parametrize(("edge", "is_sound"), [(50, False), (0.5, True)])
def test_bins_in_another_unit_than_the_cells_are_a_warning(edge, is_sound):
    people = borrowers()
    save(people.assign(income=people.income.astype(str) + "%"))
    Path("card.csv").write_text(f"input,bin,points\nincome,<{edge},560\nincome,{edge}+,580\n")
    check = lender(POLICY, FEATURES, last=steps.POLICIES).check("policy_knows_cells")
    assert check["passed"] == is_sound
    assert ("different units" in check["observed"]) != is_sound


def test_a_gap_code_that_nobody_has_is_no_overlap():
    people = save(borrowers())
    Path("card.csv").write_text("input,bin,points\nincome,<50,560\nincome,50+,580\nincome,-8,1\n")
    assert ((lender(POLICY, FEATURES).scores > 0.5) == (people.income >= 50)).all()


def points_of(found):
    return 570 + 20 * np.log2(found.scores / (1 - found.scores))


def test_a_gap_code_that_fits_a_range_and_missing_is_asked_about():
    with pytest.raises(InputError, match="'income' has no row of its own, and fits several"):
        carded(keys="")


@pytest.mark.parametrize(("reading", "earned"), [("numbers", 10), ("missing", 5)])
@pytest.mark.parametrize("is_stated", [True, False])
def test_the_study_or_a_score_column_says_which_row_a_gap_code_gets(reading, earned, is_stated):
    keys = f', gap_codes = "{reading}"' if is_stated else ', score_column = "own"'
    people, found = carded(keys=keys, scores=lambda rows: by_hand(rows, earned))
    assert points_of(found) == pytest.approx(by_hand(people, earned))


def test_a_special_row_that_may_be_unused_is_asked_about_unless_its_count_says():
    rows = ['income,"(-inf, 50)",9,250', 'income,"[50, inf)",9,300', "income,Special,{},270"]
    rows += [
        "income,Missing,0,270",
        'cards,"(-inf, inf)",9,290',
        "cards,Special,0,270",
        "cards,Missing,0,270",
    ]
    card = "\n".join(["Variable,Bin,Count,Points", *rows])
    with pytest.raises(InputError, match='gap_codes = "special" for'):
        carded(card.format(9).replace("Count", "Rows"), keys="")
    people, found = carded(card.format(9), keys="")
    assert points_of(found)[people.income < 0] == pytest.approx(560)


@pytest.mark.parametrize(
    "row", ["Total,,720", "TOTAL,,", ",Total,40", "home,Subtotal,", "Maximum score,,620", "base,Total,650"]
)
def test_a_row_of_totals_earns_nobody_points(row):
    people, found = carded(CARD + row)
    assert points_of(found) == pytest.approx(by_hand(people))
    assert found.check("policy_knows_cells")["passed"]


def test_points_that_are_all_off_by_one_amount_point_to_the_base():
    keys = ', gap_codes = "missing", score_column = "own"'
    _, found = carded(CARD.replace("base,,500\n", ""), keys, by_hand, last=steps.POLICIES)
    assert "Each is 500 more there" in found.check("policy_exact")["observed"]


TOAD = {"income": {"[-inf ~ 40.0)": 510, "[40.0 ~ inf),nan": 560}, "home": {"rent,family": 10, "own": 30}}
AS_TOOLS_WRITE = {
    "toad.json": json.dumps(TOAD),
    "toad.csv": ",name,value,score\n"
    + "".join(f'0,{name},"{text}",{it}\n' for name, bins in TOAD.items() for text, it in bins.items()),
    "scorecardpy.csv": """,,variable,bin,points
basepoints,0,basepoints,,500.0
income,0,income,"[-inf,40.0)",10.0
income,1,income,"[40.0,inf)%,%missing",60.0
home,2,home,"rent%,%family",10.0
home,3,home,own,30.0
""",
    "optbinning.csv": """,Variable,Bin,Points
0,income,"(-inf, 40.00)",255
1,income,"[40.00, inf)",305
2,income,Special,280
3,income,Missing,305
0,home,"['rent', 'family']
Categories (3, object): ['family', 'own', 'rent']",265
1,home,"<ArrowStringArray>
['own']
Length: 1, dtype: str",285
2,home,Special,280
3,home,Missing,280
""",
}


@pytest.mark.parametrize("name", AS_TOOLS_WRITE)
def test_a_card_is_read_as_each_tool_writes_it(name):
    people = borrowers()
    people = save(people.assign(income=people.income.mask(people.id % 9 == 0)))
    Path(name).write_text(AS_TOOLS_WRITE[name])
    found = lender(POLICY.replace("card.csv", name), keys='gaps = "keep"\nfixed = ["home"]')
    expected = np.where(people.income < 40, 510, 560) + np.where(people.home == "own", 30, 10)
    assert points_of(found) == pytest.approx(expected)
