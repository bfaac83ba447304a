{{ config(materialized='ephemeral') }}

{% set ratios = trial_ratios() %}

-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

trials as (select * from {{ ref('int_trials') }}),

people as not materialized (
    select
        *,
        {{ weight_of() }} as weight
    from {{ ref('int_trial_rows') }}
),

placements as (select * from {{ ref('int_trial_placements') }}),

rankings as (
    select
        trial_number,
        sum(good) as all_good,
        sum(bad) as all_bad,
        sum(good * bad_below) / nullif(all_good * all_bad, 0) as auc
    from placements
    group by trial_number
),

by_group as (
    select
        trial_number,
        group_name,
        sum(weight * accepted) as accepted_weight,
        accepted_weight / sum(weight) as rate
    from people
    group by trial_number, group_name
    qualify {{ is_large_group('sum(weight)', 'sum(sum(weight)) over (partition by trial_number)') }}
),

extremes as (
    select
        trial_number,
        arg_min(by_group, (rate, group_name)) as lowest,
        arg_max(by_group, (rate, group_name)) as highest,
        min(rate) / nullif(max(rate), 0) as lowest_impact_ratio
    from by_group
    group by trial_number
    having count(*) > 1
),

totals as (
    select
        {% for metric, (above, below) in ratios.items() %}
            nullif(sum(weight * {{ below }}), 0) as {{ metric }}_base,
            sum(weight * ({{ above }})) / {{ metric }}_base as {{ metric }},
        {% endfor %}
        trial_number
    from people
    group by trial_number
)

select * from trials
inner join totals using (trial_number)
inner join rankings using (trial_number)
left join extremes using (trial_number)
