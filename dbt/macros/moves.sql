{#
    For each of the `keys`, the `typical_before` and `typical_after` of one move that somebody makes. For a category it
    is the commonest switch. For a number it has the median start among the middle tenth of moves by size, since the
    medians of starts and of ends would be two people's. Each row of `moves` has a `weight`.
    It takes sorts, which spill to disk, where `quantile_disc` would hold every move in memory.
#}
{% macro typical_move(moves, keys) -%}
    {%- set keys = keys | join(', ') -%}
    select {{ keys }}, value_before as typical_before, value_after as typical_after
    from {{ moves }}
    where is_categorical
    group by {{ keys }}, value_before, value_after
    qualify row_number() over (partition by {{ keys }} order by round(sum(weight), 6) desc, value_before, value_after) = 1

    union all

    select {{ keys }}, value_before, value_after
    from (
        select {{ keys }}, value_before, value_after, weight
        from {{ moves }}
        where not is_categorical
        window
            upwards as (partition by {{ keys }} order by round(value_after - value_before, 9)),
            downwards as (partition by {{ keys }} order by round(value_after - value_before, 9) desc)
        qualify
            least(sum(weight) over upwards, sum(weight) over downwards)
            >= (0.45 - 1e-12) * sum(weight) over (partition by {{ keys }})
    ) as middling
    window upwards as (partition by {{ keys }} order by value_before, value_after rows unbounded preceding)
    qualify sum(weight) over upwards - (0.5 - 1e-12) * sum(weight) over (partition by {{ keys }}) between 0 and weight
{%- endmacro %}

{# The expected value of a figure, which is `if_true` for the share of a person that is caught misreporting. #}
{% macro unless_caught(figure, if_true, caught_share='caught_share') -%}
    coalesce((1 - {{ caught_share }}) * {{ figure }} + {{ caught_share }} * {{ if_true }}, {{ figure }})
{%- endmacro %}

{# The settings in which some lever is more than a conversion on one input, or may meet a rule. #}
{% macro settings_with_real_moves() -%}
    (
        select features.setting from {{ ref('stg_features') }} as features
        where features.reach is not null or features.role in ('derived', 'indicator', 'misreport')
        union all
        select rules.setting from {{ source('tables', 'rules') }} as rules
    )
{%- endmacro %}
