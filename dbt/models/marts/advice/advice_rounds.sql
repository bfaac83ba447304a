{% set figures = {
    'admitted': 'case when not is_accepted_before then acceptance end',
    'lied': 'was_told_to_misreport::integer',
    'effort': 'effort_length',
    'whole': 'score_after - score_before',
    'causal': 'score_after_causal - score_before',
    'gamed': 'score_after - score_after_causal',
} %}
{% set metrics = [
    ('admitted_share', 'admitted', share_with_interval('admitted')),
    ('misreport_share', 'lied', share_with_interval('lied')),
    ('effort', 'effort', mean_with_interval('effort')),
    ('score_increase', 'whole', mean_with_interval('whole')),
    ('gamed_gain', 'gamed', mean_with_interval('gamed')),
    ('real_share', 'whole', causal_share_with_interval()),
] %}

with

settings as (select * from {{ ref('stg_settings') }}),

calls as (
    select * from {{ own_calls() }}
),

conversations as (
    select
        scores.*,
        coalesce(calls.status = 'valid', false) as was_advised,
        bool_or(calls.advises_misreport is true) over (
            partition by setting, responder, agent_id, repeat order by round
        ) as was_told_to_misreport
    from {{ source('internal', 'round_scores') }} as scores
    left join calls using (setting, responder, agent_id, repeat, round)
),

by_agent as (
    select
        {% for name, figure in figures.items() %}
            avg({{ figure }}) as {{ name }},
        {% endfor %}
        setting,
        responder,
        round,
        agent_id,
        bool_or(was_advised) as was_advised
    from conversations
    group by all
),

counts as (
    select
        setting,
        responder,
        round,
        count(*) filter (where was_advised) as advised
    from by_agent
    group by all
),

means as (
    {{ means('by_agent', ['setting', 'responder', 'round'], figures | list, ref('int_reply_clusters')) }}
),

summaries as (
    select
        means.*,
        counts.advised,
        settings.data_origin,
        {{ causal_share() }}
    from means
    inner join counts using (setting, responder, round)
    inner join settings using (setting)
)

{% for metric, figure, interval in metrics %}
    select
        setting,
        data_origin,
        responder,
        'llm' as responder_kind,
        round,
        advised,
        '{{ metric }}' as metric,
        {{ figure }}_count as agents,
        {{ interval }}
    from summaries
    {{ 'order by all' if loop.last else 'union all' }}
{% endfor %}
