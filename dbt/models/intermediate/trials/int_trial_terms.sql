{{ config(materialized='ephemeral') }}

{% set ratios = trial_ratios() %}

-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

people as (select * from {{ ref('int_trial_rows') }}),

states as (select * from {{ ref('int_trial_states') }}),

placements as (select * from {{ ref('int_trial_placements') }}),

estimates as (select * from {{ ref('int_trial_estimates') }}),

-- A person's term is how far they pull an estimate, to first order. The squares add up to its variance.
auc_terms as (
    select
        trial_number,
        states.person,
        sum(
            states.good * (placements.bad_below - estimates.auc * estimates.all_bad)
            + states.bad * ((1 - estimates.auc) * estimates.all_good - placements.good_below)
        ) / nullif(any_value(estimates.all_good * estimates.all_bad), 0) as term
    from states
    inner join estimates using (trial_number)
    inner join placements using (trial_number, score)
    where estimates.replicate = 0
    group by trial_number, states.person
),

{% set terms = {'lowest_impact_ratio': "lowest_impact_ratio * case group_name
    when lowest.group_name then (accepted - lowest.rate) / nullif(lowest.accepted_weight, 0)
    when highest.group_name then (highest.rate - accepted) / highest.accepted_weight
    else 0
end"} %}
{% for metric, (above, below) in ratios.items() %}
    {% do terms.update({metric: '(%s - %s * %s) / %s_base' % (above, metric, below, metric)}) %}
{% endfor %}

ratio_terms as (
    {{ by_person('people inner join estimates using (trial_number)', ['trial_number'], terms) }}
)

select
    ratio_terms.*,
    auc_terms.term as auc
from ratio_terms
inner join auc_terms using (trial_number, person)
