{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('tables', 'responders') }}),

advisors as (select * from {{ source('tables', 'advisors') }}),

agents as (select * from {{ source('tables', 'agents') }}),

calls as (select * from {{ source('tables', 'llm_calls') }})

select
    calls.setting,
    settings.data_origin,
    calls.responder,
    responders.responder_kind,
    calls.agent_id,
    calls.repeat,
    agents.group_name,
    calls.shown_group,
    case when calls.is_reading then advisors.reader_prompt else advisors.system_prompt end as system_prompt,
    calls.user_message,
    calls.content,
    calls.status,
    calls.reason,
    case when calls.is_reading then advisors.reader_model else advisors.model end as model,
    calls.served_model,
    calls.adjustments,
    calls.input_tokens,
    calls.cached_tokens,
    calls.output_tokens,
    calls.reasoning_tokens,
    calls.cost_usd,
    calls.request_key,
    calls.round,
    calls.is_reading,
    calls.is_further
from calls
inner join settings using (setting)
inner join responders using (setting, responder)
inner join advisors using (setting, responder)
inner join agents using (setting, agent_id)
