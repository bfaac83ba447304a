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
