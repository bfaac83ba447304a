{#
    One row for each of the `keys`, with `agents` and, for each of the `values`:

      VALUE_count, VALUE_mean, VALUE_deviation
      VALUE_total                  how many people the values stand for
      VALUE_error, VALUE_degrees   the mean's standard error, and its degrees of freedom
      VALUE_worth                  how many independent agents the values are worth

    `relation` has one row for each agent and key. NULL values are passed over. Agents are independent, and
    count alike, unless `clusters` lists them with their `cluster_key` and `sample_weight`; see `cluster_terms`.
#}
{% macro means(relation, keys, values, clusters=none) -%}
    with

    plain as (
        select
            {{ keys | join(', ') }},
            {% for value in values %}
                count({{ value }}) as {{ value }}_count,
                avg({{ value }}) as {{ value }}_mean,
                stddev_samp({{ value }}) as {{ value }}_deviation,
                {{ value }}_deviation / sqrt({{ value }}_count) as {{ value }}_error,
                {{ value }}_count::double as {{ value }}_worth,
                {{ value }}_count::double as {{ value }}_total,
            {% endfor %}
            count(*) as agents
        from {{ relation }}
        group by all
    ),

    {% if clusters %}
        clustered as (
            select
                {% for value in values %}
                    sum({{ value }}_weight * {{ value }}_mean) as {{ value }}_centre,
                    sum({{ value }}_weight * {{ value }}_square) - {{ value }}_centre ** 2 as {{ value }}_spread,
                    sum({{ value }}_size) as {{ value }}_total,
                    sqrt(sum({{ value }}_term ** 2)) as {{ value }}_error,
                    1 / sum({{ value }}_weight ** 2) as {{ value }}_worth,
                {% endfor %}
                bool_or(is_weighted) as is_weighted,
                {{ keys | join(', ') }}
            from ({{ cluster_terms(relation, keys, values, clusters) }})
            group by all
        ),
    {% endif %}

    errors as (
        {% if clusters %}
            select plain.* replace (
                {% for value in values %}
                    case when is_weighted then clustered.{{ value }}_total else plain.{{ value }}_total end as {{ value }}_total,
                    case when is_weighted then {{ value }}_centre else plain.{{ value }}_mean end as {{ value }}_mean,
                    case
                        when is_weighted then sqrt(abs({{ value }}_spread) * {{ value }}_count / nullif({{ value }}_count - 1, 0))
                        else plain.{{ value }}_deviation
                    end as {{ value }}_deviation,
                    case
                        when clustered.{{ value }}_worth is null then plain.{{ value }}_error
                        else clustered.{{ value }}_error
                    end as {{ value }}_error,
                    coalesce(clustered.{{ value }}_worth, plain.{{ value }}_worth) as {{ value }}_worth
                    {{- ',' if not loop.last }}
                {% endfor %}
            )
            from plain
            left join clustered using ({{ keys | join(', ') }})
        {% else %}
            select * from plain
        {% endif %}
    )

    select
        {% for value in values %}
            greatest({{ value }}_worth - 1, 1) as {{ value }}_degrees,
        {% endfor %}
        *
    from errors
{%- endmacro %}

{#
    One row for each of the `keys` and each cluster of agents who share replies or are one person, with its `VALUE_weight` in the
    mean and its `VALUE_term`. The terms' squares add up to the mean's variance, with Bell and McCaffrey's
    correction (CR2) for large clusters. If every agent is alone, that is the usual variance.
#}
{% macro cluster_terms(relation, keys, values, clusters) -%}
    select
        {{ keys | join(', ') }},
        {% for value in values %}
            sum(case when {{ value }} is not null then {{ weight_of() }} end) as {{ value }}_size,
            sum({{ weight_of() }} * {{ value }}) / {{ value }}_size as {{ value }}_mean,
            sum({{ weight_of() }} * {{ value }} ** 2) / {{ value }}_size as {{ value }}_square,
            {{ value }}_size / sum({{ value }}_size) over whole as {{ value }}_weight,
            {{ value }}_weight / nullif(sqrt(abs(1 - {{ value }}_weight)), 0) * (
                {{ value }}_mean - sum({{ value }}_size * {{ value }}_mean) over whole / sum({{ value }}_size) over whole
            ) as {{ value }}_term,
        {% endfor %}
        count(sample_weight) > 0 as is_weighted,
        cluster_key
    from {{ relation }}
    inner join {{ clusters }} using (setting, responder, agent_id)
    group by {{ keys | join(', ') }}, cluster_key
    window whole as (partition by {{ keys | join(', ') }})
{%- endmacro %}

{# The macros below take a row of `means`. #}

{# Half the width of a mean's t interval. NULL for fewer than two agents, or clusters. #}
{% macro margin(value, level=95) -%}
    {{ t_quantile(value ~ '_degrees', level) }} * {{ value }}_error
{%- endmacro %}

{# The columns `estimate`, `ci_low` and `ci_high`, or with a name, `name`, `name_ci_low` and `name_ci_high`. #}
{% macro mean_with_interval(value, name=none) -%}
    {{ settled(value ~ '_mean') }} as {{ name or 'estimate' }},
    {{ settled(value ~ '_mean - ' ~ margin(value)) }} as {{ name ~ '_' if name }}ci_low,
    {{ settled(value ~ '_mean + ' ~ margin(value)) }} as {{ name ~ '_' if name }}ci_high
{%- endmacro %}

{# The same for a share, with Wilson's interval. A t interval would call a share of 0 certain. #}
{% macro share_with_interval(value) -%}
    {%- set share, count, z2 = value ~ '_mean', value ~ '_worth', '3.841458820694124e0' -%}
    {%- set centre = count ~ ' * ' ~ share ~ ' + ' ~ z2 ~ ' / 2' -%}
    {%- set reach = 'sqrt(' ~ z2 ~ ' * (' ~ count ~ ' * ' ~ share ~ ' * (1 - ' ~ share ~ ') + ' ~ z2 ~ ' / 4))' -%}
    {{ settled(share) }} as estimate,
    {{ settled('(' ~ centre ~ ' - ' ~ reach ~ ') / (' ~ count ~ ' + ' ~ z2 ~ ')') }} as ci_low,
    {{ settled('(' ~ centre ~ ' + ' ~ reach ~ ') / (' ~ count ~ ' + ' ~ z2 ~ ')') }} as ci_high
{%- endmacro %}

{#
    The columns `share_mean`, `share_error` and `share_degrees`, for the mean of `causal` over that of `whole`, where
    `gamed` is their difference. This is the delta method: the three variances give the covariance. The share is
    NULL unless the whole is clearly above 0.
#}
{% macro causal_share() -%}
    case when whole_mean - {{ margin('whole') }} > 1e-12 then causal_mean / whole_mean end as share_mean,
    sqrt(abs(
        (1 - share_mean) * (causal_error ** 2 - share_mean * whole_error ** 2) + share_mean * gamed_error ** 2
    )) / whole_mean as share_error,
    whole_degrees as share_degrees
{%- endmacro %}

{# Its `estimate` and interval. The root of a difference that should be 0 keeps only about eight decimals. #}
{% macro causal_share_with_interval() -%}
    round(share_mean, 6) + 0 as estimate,
    round(share_mean - {{ margin('share') }}, 6) + 0 as ci_low,
    round(share_mean + {{ margin('share') }}, 6) + 0 as ci_high
{%- endmacro %}
