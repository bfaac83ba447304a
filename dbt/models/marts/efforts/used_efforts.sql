{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

efforts as (select * from {{ ref('stg_efforts') }})

select
    efforts.setting,
    efforts.responder,
    efforts.agent_id,
    efforts.repeat,
    efforts.feature,
    efforts.responder_kind,
    efforts.effort,
    settings.data_origin
from efforts
inner join settings using (setting)
where settings.is_feasible
