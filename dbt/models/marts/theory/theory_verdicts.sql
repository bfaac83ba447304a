{% set keys = ['setting', 'responder', 'responder_kind', 'metric'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

pairs as (
    select
        own.*,
        theory.value as theory_value,
        own.value - theory.value as difference
    from {{ ref('int_agent_metrics') }} as own
    inner join {{ ref('int_agent_metrics') }} as theory using (setting, agent_id, metric)
    where theory.responder = 'theory' and own.responder != 'theory'
),

summaries as (
    {{ means('pairs', keys, ['difference', 'theory_value'], ref('int_reply_clusters')) }}
),

means as (
    select
        {{ keys | join(', ') }},
        agents,
        {{ mean_with_interval('difference') }},
        {{ settled('difference_mean - ' ~ margin('difference', 90)) }} as ci90_low,
        {{ settled('difference_mean + ' ~ margin('difference', 90)) }} as ci90_high,
        {{ settled('theory_value_mean') }} as theory_estimate
    from summaries
),

margins as (
    select
        means.*,
        settings.data_origin,
        {{ settled('settings.equivalence_margin * abs(means.theory_estimate)') }} as margin
    from means
    inner join settings using (setting)
)

select
    setting,
    data_origin,
    responder,
    responder_kind,
    metric,
    case
        when ci90_low >= -margin and ci90_high <= margin then 'equivalent'
        when ci_low > 0 then 'higher'
        when ci_high < 0 then 'lower'
        else 'inconclusive'
    end as verdict,
    agents,
    estimate,
    ci_low,
    ci_high,
    ci90_low,
    ci90_high,
    margin,
    theory_estimate
from margins
order by setting, responder, metric
