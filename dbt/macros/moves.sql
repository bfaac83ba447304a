{#
    For each of the `keys`, the `typical_before` and `typical_after` of one move that somebody makes: the median
    move of a number, or the commonest switch of a category. The medians of starts and of ends would be two people's.
    It takes a sort, which spills to disk, where `quantile_disc` would hold every move in memory.
#}
{% macro typical_move(moves, keys) -%}
    {%- set keys = keys | join(', ') -%}
    select {{ keys }}, value_before as typical_before, value_after as typical_after
    from {{ moves }}
    where is_categorical
    group by {{ keys }}, value_before, value_after
    qualify row_number() over (partition by {{ keys }} order by count(*) desc, value_before, value_after) = 1

    union all

    select {{ keys }}, value_before, value_after
    from {{ moves }}
    where not is_categorical
    qualify (count(*) over (partition by {{ keys }}) + 1) // 2 = row_number() over (
        partition by {{ keys }} order by round(value_after - value_before, 9), value_before, value_after
    )
{%- endmacro %}
