with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('tables', 'responders') }}),

calls as (
    select * from {{ own_calls() }}
    where ignored_changes is not null
),

by_agent as (
    select
        setting,
        responder,
        agent_id,
        avg((len(ignored_changes) > 0)::integer) as share
    from calls
    group by all
),

named as (
    select
        setting,
        responder,
        list_sort(list_distinct(flatten(list(ignored_changes)))) as inputs
    from calls
    group by all
),

means as (
    {{ means('by_agent', ['setting', 'responder'], ['share'], ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    responders.responder_kind,
    named.inputs,
    means.agents,
    {{ share_with_interval('means.share') }}
from means
inner join settings using (setting)
inner join responders using (setting, responder)
inner join named using (setting, responder)
order by means.setting, means.responder
