{#
    Half the width of a 95% interval. `variance` is over people. `replicated` is over a learned responder's
    20 bootstrap samples of agents, so it takes Student's t with 19 degrees of freedom.
#}
{% macro trial_margin(variance, replicated) -%}
    sqrt(1.959963984540054e0 ** 2 * {{ variance }} + 2.093024054408263e0 ** 2 * coalesce({{ replicated }}, 0))
{%- endmacro %}

{# The aggregates `name` and `name_variance`: a ratio of two sums over people, by the delta method. #}
{% macro ratio_of_sums(name, above, below) -%}
    sum({{ above }}) / nullif(sum({{ below }}), 0) as {{ name }},
    greatest(
        var_samp({{ above }}) - 2 * {{ name }} * covar_samp({{ above }}, {{ below }}) + {{ name }} ** 2 * var_samp({{ below }}),
        0
    ) * count(*) / nullif(sum({{ below }}), 0) ** 2 as {{ name }}_variance
{%- endmacro %}

{# As `settled`. A sum over a whole population is added up in more orders, so it keeps fewer decimals. #}
{% macro steady(figure) -%}
    round({{ figure }}, 9) + 0
{%- endmacro %}

{# A group under 2% of the population is shown, but no other is measured against it. #}
{% macro is_large_group(people, population) -%}
    {{ people }} >= 0.02 * {{ population }}
{%- endmacro %}

{% macro verdict_of(low, high) -%}
    case when {{ low }} > 0 then 'higher' when {{ high }} < 0 then 'lower' else 'inconclusive' end
{%- endmacro %}

{# The columns `NAME_ci_low` and `NAME_ci_high`, kept within what the figure can be. NULL without a margin. #}
{% macro bounded_interval(name, value, margin, floor=0, ceiling=1) -%}
    case when {{ margin }} is not null then {{ steady('greatest(' ~ value ~ ' - ' ~ margin ~ ', ' ~ floor ~ ')') }} end
        as {{ name }}_ci_low,
    case when {{ margin }} is not null then {{ steady('least(' ~ value ~ ' + ' ~ margin ~ ', ' ~ ceiling ~ ')') }} end
        as {{ name }}_ci_high
{%- endmacro %}

{# The chance of the bad outcome that an expected label gives, once its odds are multiplied. #}
{% macro bad_chance(label, factor) -%}
    ({{ factor }} * (1 - {{ label }}) / ({{ factor }} * (1 - {{ label }}) + {{ label }}))
{%- endmacro %}
