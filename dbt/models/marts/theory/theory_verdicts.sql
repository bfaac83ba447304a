{% set keys = ['setting', 'responder', 'responder_kind', 'metric'] %}
{% set values = ['difference', 'theory_value', 'matched_difference', 'matched_value'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

matched as (
    select
        setting,
        responder,
        agent_id,
        'score_increase' as metric,
        avg(score_after_matched - score_before) as value
    from {{ ref('stg_scores') }}
    where responder != 'theory'
    group by all
),

pairs as (
    select
        own.*,
        theory.value as theory_value,
        own.value - theory.value as difference,
        matched.value as matched_value,
        own.value - matched.value as matched_difference
    from {{ ref('int_agent_metrics') }} as own
    left join matched using (setting, responder, agent_id, metric)
    inner join {{ ref('int_agent_metrics') }} as theory using (setting, agent_id, metric)
    where theory.responder = 'theory' and own.responder != 'theory'
),

means as (
    {{ means('pairs', keys, values, ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    means.metric,
    {{ verdict('means.difference', 'settings.equivalence_margin * abs(means.theory_value_mean)') }}
        as verdict,
    means.agents,
    {{ mean_with_interval('means.difference') }},
    {{ settled('means.difference_mean - ' ~ margin('means.difference', 90)) }} as ci90_low,
    {{ settled('means.difference_mean + ' ~ margin('means.difference', 90)) }} as ci90_high,
    {{ settled('settings.equivalence_margin * abs(means.theory_value_mean)') }} as margin,
    {{ settled('means.theory_value_mean') }} as theory_estimate,
    {{ verdict('means.matched_difference', 'settings.equivalence_margin * abs(means.matched_value_mean)') }}
        as verdict_at_equal_cost,
    {{ mean_with_interval('means.matched_difference', 'equal_cost_difference') }}
from means
inner join settings using (setting)
order by means.setting, means.responder, means.metric
