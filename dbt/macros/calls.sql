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
