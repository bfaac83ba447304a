"""Builds the views of impact and remedies alone, which is far quicker than a whole run."""

from contextlib import closing

from tests.support.runs import fill_tables
from warehouse import dbt_project
from warehouse.dbt_runner import build_views
from warehouse.store import Store

IDENTITIES = [
    "adoption_0_is_the_observed_data",
    "weights_sum_to_the_population",
    "the_verdict_is_about_the_most_harmful_responder",
    "the_curve_meets_impact_at_todays_threshold",
]


def build_impact(home, store, also=()):
    """Build those, and `also` these views with all that they read."""
    nodes = {node["unique_id"]: node for node in dbt_project.prepare().nodes()}
    wanted = [it for it in nodes.values() if it["fqn"][2:3] in (["impact"], ["trials"]) or it["name"] in also]
    for node in wanted:
        wanted += [nodes[it] for it in node["depends_on"]["nodes"] if it in nodes]
    build = build_views(home, store, [*(node["name"] for node in wanted), *IDENTITIES])
    assert len(build.checks) == len(IDENTITIES), build.errors
    return build


def measured(also=(), **keys):
    """Run the study in the current folder, and give the file that holds its tables and those views."""
    run = fill_tables(**keys)
    with closing(Store(run.home.working)) as store:
        assert build_impact(run.home, store, also).failures == []
    return run.home.working.absolute()
