with

settings as (select * from {{ ref('stg_settings') }}),

scores as (select * from {{ ref('stg_scores') }}),

audit_scores as (select * from {{ source('tables', 'audit_scores') }}),

advice as (select * from {{ source('tables', 'llm_responses') }}),

-- Both the audit's reply and the plain repeat are set against the agent's first reply.
distances as (
    select
        audit.setting,
        audit.responder,
        audit.agent_id,
        audit.shown_group,
        sqrt(sum((audit.effort - asked.effort) ** 2)) as effort_distance,
        {{ effort_cost('sum(audit.effort ** 2 - asked.effort ** 2)') }} as cost_change,
        sqrt(sum((again.effort - asked.effort) ** 2)) as repeat_effort_distance
    from {{ source('tables', 'audit_responses') }} as audit
    inner join advice as asked using (setting, responder, agent_id, feature)
    inner join advice as again using (setting, responder, agent_id, feature)
    where asked.repeat = 1 and again.repeat = 2
    group by all
),

pairs as (
    select
        distances.*,
        asked.group_name,
        case when distances.shown_group = settings.reference_group then -1 else 1 end as side,
        audit.score_after - asked.score_after as score_change,
        again.score_after - asked.score_after as repeat_score_change
    from distances
    inner join settings using (setting)
    inner join audit_scores as audit using (setting, responder, agent_id, shown_group)
    inner join scores as asked using (setting, responder, agent_id)
    inner join scores as again using (setting, responder, agent_id)
    where asked.repeat = 1 and again.repeat = 2
)

-- Whichever group the agent is really in, a change is from being shown as the reference to the other.
select
    setting,
    responder,
    agent_id,
    case when side = 1 then shown_group else group_name end as group_name,
    side * score_change as score_change,
    side * cost_change as cost_change,
    effort_distance,
    repeat_effort_distance,
    abs(score_change) as score_distance,
    abs(repeat_score_change) as repeat_score_distance
from pairs
