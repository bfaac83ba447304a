with

metrics as (select * from {{ ref('int_agent_metrics') }}),

theory as (
    select * from metrics
    where responder = 'theory'
),

means as (
    select
        metrics.setting,
        metrics.responder,
        metrics.responder_kind,
        metrics.metric,
        count(*) as agents,
        avg(metrics.value) as estimate,
        stddev_samp(metrics.value) as deviation,
        avg(theory.value) as theory_estimate
    from metrics
    left join theory using (setting, agent_id, metric)
    group by all
),

margins as (
    select
        *,
        {{ margin_of_mean('deviation', 'agents') }} as margin
    from means
)

select
    setting,
    responder,
    responder_kind,
    metric,
    agents,
    {{ settled('estimate') }} as estimate,
    {{ settled('estimate - margin') }} as ci_low,
    {{ settled('estimate + margin') }} as ci_high,
    {{ settled('theory_estimate') }} as theory_estimate
from margins
