-- Recomputes a linear f before and after every response from the tables alone, to check Python's arithmetic.
{{ config(meta={'dagster': {'ref': {'name': 'stg_scores'}}}) }}

with

settings as (
    select * from {{ ref('stg_settings') }}
    where is_linear and setting not in {{ settings_with_real_moves() }}
),

scores as (
    select stg_scores.* from {{ ref('stg_scores') }} as stg_scores
    inner join settings using (setting)
),

efforts as (select * from {{ ref('stg_efforts') }}),

features as (select * from {{ source('tables', 'features') }}),

agent_values as (select * from {{ source('tables', 'agent_values') }}),

scaling as (select * from {{ source('tables', 'policy_scaling') }}),

weights as (
    select * from {{ source('tables', 'policy_parameters') }}
    where policy = 'f'
),

terms as (
    select
        agent_values.setting,
        agent_values.agent_id,
        weights.weight * (
            case
                when scaling.level_number is not null
                    then (coalesce(agent_values.value, scaling.fill) = scaling.level_number)::integer
                when settings.policy_kind = 'fitted'
                    then least(coalesce(agent_values.value, scaling.fill), scaling.cap)
                else coalesce(agent_values.value, scaling.fill)
            end - scaling.mean
        ) / scaling.deviation as term
    from agent_values
    inner join settings using (setting)
    inner join scaling using (setting, feature)
    inner join weights using (setting, input_number)
),

logits as (
    select
        terms.setting,
        terms.agent_id,
        any_value(weights.weight) + sum(terms.term) as logit
    from terms
    inner join weights using (setting)
    where weights.input_number = 0
    group by all
),

moves as (
    select
        efforts.*,
        features.is_causal,
        weights.weight * case
            when efforts.effort = 0 and coalesce(efforts.value_after = efforts.value_before, true) then 0
            when features.is_categorical
                then (
                    (coalesce(efforts.value_after, scaling.fill) = scaling.level_number)::integer
                    - (coalesce(efforts.value_before, scaling.fill) = scaling.level_number)::integer
                ) / scaling.deviation
            -- A user's coefficients see no caps, and the effort of an aim is between capped values.
            when settings.is_capped and settings.policy_kind = 'scorecard'
                then (efforts.value_after - coalesce(efforts.value_before, scaling.fill)) / scaling.deviation
            -- Where the study does not say what effort buys, a step may cost less than its length.
            when settings.is_feasible and not features.is_conversion_stated
                then coalesce(
                    efforts.value_after - least(coalesce(efforts.value_before, scaling.fill), scaling.cap), 0
                ) / scaling.deviation
            else features.conversion * efforts.effort / if(settings.units = 'raw', scaling.deviation, 1)
        end as shift
    from efforts
    inner join settings using (setting)
    inner join features using (setting, feature)
    inner join scaling using (setting, feature)
    inner join weights using (setting, input_number)
),

recomputed as (
    select
        moves.setting,
        moves.responder,
        moves.agent_id,
        moves.repeat,
        1 / (1 + exp(-any_value(logits.logit))) as unmoved,
        1 / (1 + exp(-any_value(logits.logit) - sum(moves.shift))) as moved,
        1 / (1 + exp(-any_value(logits.logit) - sum(if(moves.is_causal, moves.shift, 0)))) as improved
    from moves
    inner join logits using (setting, agent_id)
    group by all
)

-- The full join also finds a response without a score, and a score without a response.
select
    scores.*,
    recomputed.*
from scores
full join recomputed using (setting, responder, agent_id, repeat)
where (
    abs(scores.score_before - recomputed.unmoved) < 1e-9
    and abs(scores.score_after - recomputed.moved) < 1e-9
    and abs(scores.qualification_after_s1 - recomputed.improved) < 1e-9
) is not true
