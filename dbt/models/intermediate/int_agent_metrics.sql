{% set metrics = ['score_increase', 'qualification_improvement_s1', 'qualification_improvement_s2'] %}

-- Only advisors repeat, and grouping the others' rows, which may be millions, would be most of the work.
{% for metric in metrics %}
    select
        setting,
        responder,
        responder_kind,
        agent_id,
        group_name,
        '{{ metric }}' as metric,
        {{ metric }} as value
    from {{ ref('int_response_outcomes') }}
    where responder_kind != 'llm'

    union all

    select
        setting,
        responder,
        responder_kind,
        agent_id,
        group_name,
        '{{ metric }}' as metric,
        avg({{ metric }}) as value
    from {{ ref('int_response_outcomes') }}
    where responder_kind = 'llm'
    group by all
    {% if not loop.last %}union all{% endif %}
{% endfor %}
