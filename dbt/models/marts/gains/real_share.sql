{% set figures = {
    'whole': 'score_increase',
    'causal': 'qualification_improvement_s1',
    'gamed': 'score_increase - qualification_improvement_s1',
    'misreported': 'misreported_gain',
} %}

with

settings as (select * from {{ ref('stg_settings') }}),

by_agent as (
    {{ by_agent(figures) }}
),

means as (
    {% set keys = ['setting', 'responder', 'responder_kind'] %}
    {{ means('by_agent', keys, figures | list, ref('int_reply_clusters')) }}
),

ratios as (
    select
        *,
        {{ causal_share() }},
        case when share_mean is not null then misreported_mean / whole_mean end as misreported_share
    from means
)

select
    ratios.setting,
    settings.data_origin,
    ratios.responder,
    ratios.responder_kind,
    ratios.agents,
    {{ causal_share_with_interval() }},
    round(1 - ratios.share_mean - ratios.misreported_share, 6) + 0 as unhelpful_share,
    round(ratios.misreported_share, 6) + 0 as misreported_share
from ratios
inner join settings using (setting)
order by ratios.setting, ratios.responder
