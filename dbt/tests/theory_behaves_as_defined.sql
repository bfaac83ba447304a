-- `theory` spends one unit unless it is cut short, and under a linear policy no theory lowers a score.
{{ config(meta={'dagster': {'ref': {'name': 'agent_outcomes'}}}) }}

with

outcomes as (select * from {{ ref('agent_outcomes') }}),

settings as (select * from {{ ref('stg_settings') }})

select outcomes.*
from outcomes
inner join settings using (setting)
where
    outcomes.responder_kind = 'theory'
    and (
        (settings.is_linear and outcomes.score_increase < -1e-12)
        or (
            outcomes.responder = 'theory'
            and outcomes.effort_cost > 0
            and if(settings.is_feasible, outcomes.effort_cost - 0.5, abs(outcomes.effort_cost - 0.5)) > 1e-9
        )
    )
