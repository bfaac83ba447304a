{# The rows of `relation` whose responder meets a condition on the `responders` table, such as `has_repeats`. #}
{% macro of_responders(relation, condition) -%}
    (
        select responses.* from {{ relation }} as responses
        inner join {{ source('tables', 'responders') }} as responders using (setting, responder)
        where {{ condition }}
    )
{%- endmacro %}

{# The cost of an effort of this squared length. #}
{% macro effort_cost(squared_length) -%}
    ({{ squared_length }}) / 2
{%- endmacro %}

{#
    A row for each responder and agent, with each of the `figures`, by name, averaged over the agent's repeats.
    Grouping the rows of those who never repeat, which may be millions, would be most of the work.
#}
{% macro by_agent(figures, constants='') -%}
    {% for has_repeats in [false, true] %}
        select
            setting, responder, responder_kind, agent_id, group_name, {{ constants }}
            {% for name, figure in figures.items() %}{{ 'avg' if has_repeats }}({{ figure }}) as {{ name }},{% endfor %}
        from {{ of_responders(ref('int_response_outcomes'), 'has_repeats' if has_repeats else 'not has_repeats') }}
        {{ 'group by all' if has_repeats else 'union all' }}
    {% endfor %}
{%- endmacro %}
