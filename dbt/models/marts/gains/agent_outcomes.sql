{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

outcomes as (select * from {{ ref('int_response_outcomes') }}),

vectors as (select * from {{ ref('int_effort_vectors') }})

select
    outcomes.setting,
    settings.data_origin,
    outcomes.responder,
    outcomes.responder_kind,
    outcomes.agent_id,
    outcomes.repeat,
    outcomes.group_name,
    outcomes.score_before,
    outcomes.score_after,
    outcomes.score_increase,
    outcomes.qualification_improvement_s1,
    outcomes.qualification_improvement_s2,
    vectors.effort_cost,
    outcomes.points_before,
    outcomes.points_after
from outcomes
inner join settings using (setting)
inner join vectors using (setting, responder, agent_id, repeat)
