{% set outcomes = {
    'newly_accepted': 'case when was_rejected then acceptance end',
    'newly_accepted_but_unqualified_s1': 'case when was_rejected and acceptance > 0 then not is_qualified_s1 end',
    'newly_accepted_but_unqualified_s2': 'case when was_rejected and acceptance > 0 then not is_qualified_s2 end',
    'harmed': 'score_increase < -1e-12',
    'accepted_but_unqualified_s1': 'acceptance * (not is_qualified_s1)::integer',
    'accepted_but_unqualified_s2': 'acceptance * (not is_qualified_s2)::integer',
    'out_of_range': 'is_out_of_range',
    'wrong_way': 'is_wrong_way',
} %}

with

settings as (select * from {{ ref('stg_settings') }}),

by_agent as (
    select
        setting,
        responder,
        responder_kind,
        {% for outcome, condition in outcomes.items() %}
            avg(({{ condition }})::double) as {{ outcome }},
        {% endfor %}
        agent_id
    from {{ ref('int_decisions') }}
    group by all
),

shares as (
    select * from by_agent unpivot include nulls (share for outcome in ({{ outcomes | join(', ') }}))
),

means as (
    {% set keys = ['setting', 'responder', 'responder_kind', 'outcome'] %}
    {{ means('shares', keys, ['share'], ref('int_reply_clusters')) }}
),

estimates as (
    select
        means.setting,
        settings.data_origin,
        means.responder,
        means.responder_kind,
        means.outcome,
        means.share_count as agents,
        {{ share_with_interval('means.share') }},
        settings.agents_from = 'rejected' and not starts_with(means.outcome, 'newly') as lacks_accepted
    from means
    inner join settings using (setting)
),

-- Agents who are all rejected say nothing of a share among all, so theirs goes under another name.
named as (
    select * replace (outcome || case when lacks_accepted then '_among_rejected' else '' end as outcome)
    from estimates

    union all

    select * replace (0 as agents, null as estimate, null as ci_low, null as ci_high)
    from estimates
    where lacks_accepted
)

select * exclude (lacks_accepted)
from named
order by setting, responder, outcome
