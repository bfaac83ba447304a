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
)

select
    by_agent.setting,
    settings.data_origin,
    by_agent.responder,
    by_agent.responder_kind,
    count(*) as agents,
    {% for figure in figures %}
        {{ mean_with_interval('by_agent.' ~ figure, figure) }},
    {% endfor %}
    count(by_agent.gaming_share) as moving_agents
from by_agent
inner join settings using (setting)
group by all
order by by_agent.setting, by_agent.responder
