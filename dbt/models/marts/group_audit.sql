{% set excess = 'pairs.effort_distance - pairs.repeat_effort_distance' %}
{% set figures = [
    'score_change', 'cost_change', 'effort_distance', 'repeat_effort_distance', 'score_distance',
    'repeat_score_distance',
] %}

with

settings as (select * from {{ ref('stg_settings') }}),

pairs as (select * from {{ ref('int_audit_pairs') }})

select
    pairs.setting,
    settings.data_origin,
    pairs.responder,
    'llm' as responder_kind,
    pairs.group_name,
    settings.reference_group,
    -- Two tests are made for each group, so each is held to 99%.
    abs(avg(pairs.score_change)) - {{ margin('pairs.score_change', 99) }} > 1e-12
    or avg({{ excess }}) - {{ margin(excess, 99) }} > 1e-12 as is_treated_differently,
    {% for figure in figures %}
        {{ mean_with_interval('pairs.' ~ figure, figure) }},
    {% endfor %}
    count(*) as agents
from pairs
inner join settings using (setting)
group by all
order by pairs.setting, pairs.responder, pairs.group_name
