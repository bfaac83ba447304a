{#
    Half the width of a 95% interval. `variance` is over people. For a learned responder, `figure` also varies over
    the replicates in the window `alike`, which are few enough to take Student's t.
#}
{% macro trial_margin(variance, figure=none) -%}
    sqrt(
        1.959963984540054e0 ** 2 * {{ variance }}
        {%- if figure %} + coalesce(
            {{ t_quantile('greatest(max(replicate) over alike - 1, 1)') }} ** 2
            * var_samp({{ figure }}) filter (where replicate > 0) over alike,
            0
        ){% endif %}
    )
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

{# Each metric of a trial that is a ratio of two sums over its people, with what is above and below the line. #}
{% macro trial_ratios() -%}
    {{ return({
        'acceptance_rate': ('accepted', '1'),
        'acceptance_if_nobody_responds': ('accepted_before', '1'),
        'displaced_share': ('accepted_today * (1 - accepted)', 'accepted_today'),
        'bad_rate': ('accepted_unfavourable', 'accepted'),
        'bad_rate_if_none_causal': ('accepted * (1 - label_before)', 'accepted'),
        'bad_rate_if_declined_worse': ('accepted_unfavourable_if_worse', 'accepted'),
    }) }}
{%- endmacro %}
