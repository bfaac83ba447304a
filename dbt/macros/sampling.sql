{# How many people a row stands for. #}
{% macro weight_of(relation=none) -%}
    coalesce({{ relation ~ '.' if relation }}sample_weight, 1)
{%- endmacro %}

{# What is equal for the rows of one person. #}
{% macro person_of(relation=none) -%}
    coalesce({{ relation ~ '.' if relation }}person_identity, {{ relation ~ '.' if relation }}record_number)
{%- endmacro %}

{#
    A row for each of the `keys` and each person, with the weighted sum of each of the `figures`, by name.
    Such rows are independent, as an interval needs. Grouping those who have one row would be most of the work.
#}
{% macro by_person(relation, keys, figures) -%}
    {% for has_several in [false, true] %}
        select
            {{ keys | join(', ') }},
            {% for name, figure in figures.items() %}
                {{ 'sum' if has_several }}({{ weight_of() }} * ({{ figure }})) as {{ name }},
            {% endfor %}
            {{ person_of() }} as person
        from {{ relation }}
        where person_identity is {{ 'not' if has_several }} null
        {{ 'group by all' if has_several else 'union all' }}
    {% endfor %}
{%- endmacro %}

{# The weighted mean of a figure, over the rows that have it. #}
{% macro weighted_mean(figure, weight) -%}
    (sum(({{ weight }}) * ({{ figure }})) / nullif(sum(case when ({{ figure }}) is not null then {{ weight }} end), 0))
{%- endmacro %}

{# The rows of `relation`, which have an `agent_id`, with that agent's `weight`. #}
{% macro with_weights(relation) -%}
    (
        select responses.*, {{ weight_of('weighted') }} as weight
        from {{ relation }} as responses
        left join (
            select setting, agent_id, sample_weight from {{ source('tables', 'agents') }} where sample_weight is not null
        ) as weighted using (setting, agent_id)
    )
{%- endmacro %}
