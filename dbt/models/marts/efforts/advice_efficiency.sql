{% set figures = [
    'effort_cost', 'net_utility', 'regret', 'efficiency', 'cost_matched_score', 'gaming_share',
] %}

with

settings as (select * from {{ ref('stg_settings') }}),

by_agent as (
    select
        setting,
        responder,
        responder_kind,
        {% for figure in figures %}
            avg({{ figure }}) as {{ figure }},
        {% endfor %}
        agent_id
    from {{ ref('int_response_values') }}
    group by all
),

means as (
    {{ means('by_agent', ['setting', 'responder', 'responder_kind'], figures, ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    means.agents,
    {% for figure in figures %}
        {{ mean_with_interval('means.' ~ figure, figure) }},
    {% endfor %}
    means.gaming_share_count as moving_agents
from means
inner join settings using (setting)
order by means.setting, means.responder
