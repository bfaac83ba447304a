with

features as (select * from {{ ref('stg_features') }}),

outcomes as (select * from {{ ref('int_response_outcomes') }}),

-- As chosen, before any bound, it is w ⊙ g scaled to length 1.
steepest as (
    select * from {{ source('tables', 'theoretical_responses') }}
    where responder = 'theory'
),

geometry as (
    select
        efforts.setting,
        efforts.responder,
        efforts.agent_id,
        efforts.repeat,
        {{ effort_cost('sum(efforts.effort ** 2)') }} as effort_cost,
        sum(efforts.effort * steepest.effort)
        / nullif(sqrt(sum(efforts.effort ** 2) * sum(steepest.effort ** 2)), 0) as efficiency,
        sum(case when features.is_causal then 0 else efforts.effort ** 2 end)
        / nullif(sum(efforts.effort ** 2), 0) as gaming_share
    from {{ ref('stg_efforts') }} as efforts
    inner join features using (setting, feature)
    left join steepest using (setting, agent_id, feature)
    group by all
),

utilities as (
    select
        geometry.*,
        outcomes.responder_kind,
        outcomes.score_increase,
        outcomes.score_increase - geometry.effort_cost as net_utility,
        outcomes.score_after_matched - outcomes.score_before as cost_matched_score
    from geometry
    inner join outcomes using (setting, responder, agent_id, repeat)
)

select
    *,
    max(net_utility) filter (where responder = 'theory:utility_max') over (partition by setting, agent_id)
    - net_utility as regret
from utilities
