{#
    Each responder's mean of `value` for each `key`, with its interval, and theory's mean over the same agents.
    `relation` has one row per responder, agent and key.
#}
{% macro means_beside_theory(relation, key, value) -%}
    with

    summaries as (
        {{ means(relation, ['setting', 'responder', 'responder_kind', key], [value], ref('int_reply_clusters')) }}
    ),

    means as (
        select
            setting,
            responder,
            responder_kind,
            {{ key }},
            agents,
            {{ mean_with_interval(value) }},
            {{ settled(value ~ '_deviation') }} as deviation
        from summaries
    ),

    matched as (
        select
            own.setting,
            own.responder,
            own.{{ key }},
            {{ settled(weighted_mean('theory.' ~ value, 'own.weight')) }} as estimate
        from {{ with_weights(of_responders(relation, 'may_lack_agents')) }} as own
        inner join {{ relation }} as theory using (setting, agent_id, {{ key }})
        where theory.responder = 'theory'
        group by all
    )

    select
        means.*,
        coalesce(
            matched.estimate,
            any_value(case when means.responder = 'theory' then means.estimate end)
            over (partition by means.setting, means.{{ key }})
        ) as theory_estimate
    from means
    left join matched using (setting, responder, {{ key }})
{%- endmacro %}

{# Judges the mean of a paired difference, from a row of `means`. Equivalence comes before a difference. #}
{% macro verdict(difference, equivalent_within) -%}
    case
        when {{ settled('abs(' ~ difference ~ '_mean) + ' ~ margin(difference, 90)) }}
            <= {{ settled(equivalent_within) }} then 'equivalent'
        when {{ settled(difference ~ '_mean - ' ~ margin(difference)) }} > 0 then 'higher'
        when {{ settled(difference ~ '_mean + ' ~ margin(difference)) }} < 0 then 'lower'
        when {{ difference }}_count > 0 then 'inconclusive'
    end
{%- endmacro %}
