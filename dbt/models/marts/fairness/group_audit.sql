{% set keys = ['setting', 'responder', 'group_name'] %}
{% set figures = [
    'score_change', 'cost_change', 'effort_distance', 'repeat_effort_distance', 'score_distance',
    'repeat_score_distance',
] %}

with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('tables', 'responders') }}),

pairs as (
    select
        *,
        effort_distance - repeat_effort_distance as excess
    from {{ ref('int_audit_pairs') }}
),

means as (
    {{ means('pairs', keys, figures + ['excess'], ref('int_audit_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    responders.responder_kind,
    means.group_name,
    settings.reference_group,
    -- Two tests are made for each group, so each is held to 99%.
    abs(means.score_change_mean) - {{ margin('means.score_change', 99) }} > 1e-12
    or means.excess_mean - {{ margin('means.excess', 99) }} > 1e-12 as is_treated_differently,
    {% for figure in figures %}
        {{ mean_with_interval('means.' ~ figure, figure) }},
    {% endfor %}
    means.agents
from means
inner join settings using (setting)
inner join responders using (setting, responder)
order by means.setting, means.responder, means.group_name
