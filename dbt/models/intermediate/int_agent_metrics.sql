{% set metrics = ['score_increase', 'qualification_improvement_s1', 'qualification_improvement_s2'] %}

with

outcomes as (select * from {{ ref('int_response_outcomes') }})

{% for metric in metrics %}
    select
        setting,
        responder,
        responder_kind,
        agent_id,
        group_name,
        '{{ metric }}' as metric,
        avg({{ metric }}) as value
    from outcomes
    group by all
    {% if not loop.last %}union all{% endif %}
{% endfor %}
