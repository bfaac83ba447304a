-- `theory` spends one unit unless it is cut short. Under a linear policy no theory lowers a score, and
-- with free moves nobody beats `theory:utility_max` or their own cost-matched score, unless they
-- switch categories.
{{ config(meta={'dagster': {'ref': {'name': 'int_response_values'}}}) }}

with

responses as (select * from {{ ref('int_response_values') }}),

-- A reach cuts moves short, and a formula bends a line.
settings as (
    select
        setting,
        policy_kind,
        is_capped,
        is_feasible or setting in {{ settings_with_real_moves() }} as is_feasible,
        is_linear and setting not in {{ settings_with_real_moves() }} as is_linear
    from {{ ref('stg_settings') }}
),

switching as (
    select features.setting from {{ source('tables', 'features') }} as features
    where features.switch_effort is not null
)

select responses.*
from responses
inner join settings using (setting)
where
    (
        responses.responder = 'theory'
        and responses.effort_cost > 0
        and if(settings.is_feasible, responses.effort_cost - 0.5, abs(responses.effort_cost - 0.5)) > 1e-9
    )
    or (
        settings.is_linear
        and responses.responder_kind = 'theory'
        and responses.score_increase < -1e-12
    )
    or (
        settings.is_linear
        and not settings.is_feasible
        and responses.setting not in (select switching.setting from switching)
        and not (settings.is_capped and settings.policy_kind = 'scorecard')  -- an aim goes beyond its effort
        and (responses.regret < -1e-9 or responses.score_increase > responses.cost_matched_score + 1e-9)
    )
