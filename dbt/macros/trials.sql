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

{# The same from rows that stand for many `people`, with their sums of products, such as `bad_taken`. #}
{% macro ratio_of_summed(name, above, below) -%}
    sum({{ above }}) / nullif(sum({{ below }}), 0) as {{ name }},
    greatest(
        sum({{ above }}_{{ above }}) - 2 * {{ name }} * sum({{ above }}_{{ below }}) + {{ name }} ** 2 * sum({{ below }}_{{ below }}),
        0
    ) * sum(people) / nullif((sum(people) - 1) * sum({{ below }}) ** 2, 0) as {{ name }}_variance
{%- endmacro %}

{# The variance of a `ratio` of two independent rates, by the delta method. #}
{% macro variance_of_ratio(ratio, above_variance, below, below_variance) -%}
    ({{ above_variance }} + {{ ratio }} ** 2 * {{ below_variance }}) / nullif({{ below }}, 0) ** 2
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
        'bad_rate_if_declined_better': ('accepted_unfavourable_if_better', 'accepted'),
        'checked_share': ('checked', '1'),
        'exposure': ('accepted_exposure', '0.001'),
        'loss': ('accepted_loss', '0.001'),
        'profit': ('accepted_gain - accepted_loss - checks_cost', '0.001'),
    }) }}
{%- endmacro %}

{# Whether a metric is an amount of money for each 1,000 applicants. #}
{% macro is_money(metric='metric') -%}
    {{ metric }} in ('exposure', 'loss', 'profit')
{%- endmacro %}

{# As `steady`, for a figure of some `metric`. Money is far larger than a share, so it keeps fewer decimals still. #}
{% macro steady_in_its_unit(figure) -%}
    case when {{ is_money() }} then round({{ figure }}, 4) + 0 else {{ steady(figure) }} end
{%- endmacro %}

{# The columns `NAME_ci_low` and `NAME_ci_high` for a figure of some `metric`. A share stays between 0 and 1. #}
{% macro metric_interval(name, value, margin) -%}
    {% for end, sign in [('low', '-'), ('high', '+')] -%}
        {%- set edge = value ~ sign ~ margin -%}
        case
            when {{ is_money() }} then round({{ edge }}, 4) + 0
            when {{ margin }} is not null then {{ steady('least(greatest(' ~ edge ~ ', 0), 1)') }}
        end as {{ name ~ '_' if name }}ci_{{ end }}{{ ',' if loop.first }}
    {% endfor %}
{%- endmacro %}

{# An amount for each 1,000 applicants, as one for a year. NULL for another metric, or without the yearly number. #}
{% macro per_year(figure) -%}
    case when {{ is_money() }} then round({{ figure }} * applicants_per_year / 1000, 2) + 0 end
{%- endmacro %}

{# The rise in a bad rate from which harm is no longer small. #}
{% macro tenth_of(rate) -%}
    {{ rate }} / 10
{%- endmacro %}

{# What a change in the bad rate says by itself, from its interval and a tenth of today's rate. #}
{% macro finding(low, high, tenth) -%}
    case when {{ low }} > 0 then 'harm' when {{ high }} <= {{ tenth }} then 'no_clear_harm' else 'cannot_tell' end
{%- endmacro %}

{# The population stability index, as an aggregate over the deciles of the earlier scores. None counts as empty. #}
{% macro psi(before, after) -%}
    {%- set floor = 'greatest(%s, 0.0001)' -%}
    {{ steady('sum(({1} - {0}) * ln({1} / {0}))'.format(floor | format(before), floor | format(after))) }}
{%- endmacro %}
