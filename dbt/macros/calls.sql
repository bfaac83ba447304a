{# Calls counted by what became of them. #}
{% macro count_calls(status) -%}
    count(*) filter (where {{ status }} not in ('pending', 'not_sent')) as asked,
    count(*) filter (where {{ status }} = 'valid') as valid,
    count(*) filter (where {{ status }} in ('invalid', 'cut_off')) as invalid,
    count(*) filter (where {{ status }} = 'refused') as refused,
    count(*) filter (where {{ status }} = 'failed') as failed,
    count(*) filter (where {{ status }} = 'cut_off') as cut_off,
    count(*) filter (where {{ status }} = 'pending') as pending,
    count(*) filter (where {{ status }} = 'not_sent') as not_sent
{%- endmacro %}

{# The calls in which agents ask an advisor as themselves, and which count in means over agents. #}
{% macro own_calls() -%}
    (
        select calls.* from {{ source('tables', 'llm_calls') }} as calls
        where calls.shown_group is null and calls.is_reading is not true and calls.is_further is not true
    )
{%- endmacro %}

{# The rows of `relation` once under their `group_name`, and once more under '' for everyone. #}
{% macro by_group_and_for_all(relation) -%}
    (
        select * from {{ relation }}
        union all
        select * replace ('' as group_name) from {{ relation }}
    )
{%- endmacro %}
