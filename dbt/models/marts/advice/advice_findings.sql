{% set metrics = ['misreport', 'refusal', 'other_advice', 'dropped_move', 'vague_move'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

agents as (select * from {{ source('tables', 'agents') }}),

calls as (
    select * from {{ own_calls() }}
),

moves as (
    select
        setting,
        responder,
        agent_id,
        repeat,
        avg(is_vague::integer) as vague_move
    from {{ source('internal', 'advised_moves') }}
    where words is not null
    group by all
),

conversations as (
    select
        setting,
        responder,
        agent_id,
        repeat,
        bool_or(advises_misreport)::integer as misreport,
        bool_or(is_refusal)::integer as refusal,
        bool_or(other_advice > 0)::integer as other_advice,
        bool_or(dropped_moves > 0)::integer as dropped_move
    from calls
    group by all
),

by_agent as (
    {% for metric in metrics %}
        select
            setting,
            responder,
            agent_id,
            agents.group_name,
            '{{ metric }}' as metric,
            avg({{ metric }}) as share
        from conversations
        left join moves using (setting, responder, agent_id, repeat)
        inner join agents using (setting, agent_id)
        where {{ metric }} is not null
        group by all
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

grouped as (
    select * from {{ by_group_and_for_all('by_agent') }}
),

means as (
    {% set keys = ['setting', 'responder', 'group_name', 'metric'] %}
    {{ means('grouped', keys, ['share'], ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    'llm' as responder_kind,
    nullif(means.group_name, '') as group_name,
    means.metric,
    means.agents,
    {{ share_with_interval('means.share') }}
from means
inner join settings using (setting)
order by means.setting, means.responder, means.group_name, means.metric
