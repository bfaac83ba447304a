import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.people.split import identities, split
from tests.support.applicants import SETTING, applicants
from tests.support.tables import admissions, fitted


def splitmix(bits):
    bits = (bits + 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def test_the_hash_that_picks_agents_never_changes():
    assert splitmix(0) == 0xE220A8397B1DCDAF  # SplitMix64's first output from seed 0
    one = 0x3FF0000000000000
    assert identities({"x": pl.Series([1.0, 1.0, -0.0])}).tolist() == [
        splitmix(splitmix(one)),
        splitmix(splitmix(one) ^ 1),
        splitmix(splitmix(0)),
    ]


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("ab")), min_size=1), st.randoms())
def test_identities_are_distinct_and_the_same_in_any_order(rows, random):
    def of(rows, names):
        columns = dict(zip("xy", map(pl.Series, zip(*rows, strict=True)), strict=True))
        return set(zip(identities({name: columns[name] for name in names}), rows, strict=True))

    assert len(of(rows, "xy")) == len(rows)
    assert of(rows, "xy") == of(random.sample(rows, len(rows)), "yx")


def test_a_fifth_is_held_out_and_another_seed_holds_out_others():
    records = pl.DataFrame({"identity": identities({"x": pl.Series(range(20_000))})})
    first, second = (set(split(records, seed)[1]["identity"]) for seed in (0, 1))
    assert len(first) == pytest.approx(4000, abs=200)
    assert len(first & second) == pytest.approx(800, abs=100)


def test_appending_rows_barely_changes_who_is_asked(tmp_path):
    before, after = (
        set(fitted(admissions(tmp_path, applicants(count))[1])["agents"]["agent_id"]) for count in (800, 810)
    )
    assert len(before) == len(after) == 100
    assert len(after - before) <= 10


def test_agents_go_by_the_id_column_and_keep_their_side_when_edited(tmp_path):
    setting = SETTING.replace("fixed =", 'id = "number"\nfixed =')
    edited = [row | {"age": row["age"] + 1} for row in applicants()]
    before, after = (fitted(admissions(tmp_path, rows, setting)[1])["agents"] for rows in (None, edited))
    assert before["agent_id"].to_list() == after["agent_id"].to_list()
    assert set(before["agent_id"]) < {row["number"] for row in edited}
