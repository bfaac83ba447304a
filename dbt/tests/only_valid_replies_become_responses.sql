-- An invalid, refused or missing reply must never count as zero effort, and no valid one may be lost.
{{ config(meta={'dagster': {'ref': {'name': 'agent_outcomes'}}}) }}

with

valid_calls as (
    select * from {{ own_calls() }}
    where status = 'valid' and round = 1
),

outcomes as (
    select * from {{ of_responders(ref('agent_outcomes'), 'has_calls') }}
)

select
    valid_calls.*,
    outcomes.*
from valid_calls
full join outcomes using (setting, responder, agent_id, repeat)
where valid_calls.status is null or outcomes.responder_kind is null
