with

sampled as (
    select * from {{ source('tables', 'agents') }}
    where sample_weight is not null or person_identity is not null
),

replies as (
    select
        setting,
        responder,
        agent_id,
        min(request_key) as request_key
    from {{ own_calls() }}
    where round = 1
    group by all
),

members as (
    select
        setting,
        responders.responder,
        sampled.agent_id,
        sampled.sample_weight,
        sampled.person_identity::varchar as person
    from sampled
    inner join {{ source('tables', 'responders') }} as responders using (setting)
)

select
    setting,
    responder,
    agent_id,
    members.sample_weight,
    coalesce(
        min(replies.request_key) over (partition by setting, responder, coalesce(members.person, agent_id)),
        members.person,
        agent_id
    ) as cluster_key
from replies
full join members using (setting, responder, agent_id)
