{% set metrics = ['score_increase', 'qualification_improvement_s1', 'qualification_improvement_s2'] %}

-- Grouping the rows of those who never repeat, which may be millions, would be most of the work.
{% for metric in metrics %}
    select
        setting,
        responder,
        responder_kind,
        agent_id,
        group_name,
        '{{ metric }}' as metric,
        {{ metric }} as value
    from {{ of_responders(ref('int_response_outcomes'), 'not has_repeats') }}

    union all

    select
        setting,
        responder,
        responder_kind,
        agent_id,
        group_name,
        '{{ metric }}' as metric,
        avg({{ metric }}) as value
    from {{ of_responders(ref('int_response_outcomes'), 'has_repeats') }}
    group by all
    {% if not loop.last %}union all{% endif %}
{% endfor %}
