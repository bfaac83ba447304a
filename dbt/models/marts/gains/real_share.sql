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

-- This is the delta method. The variances of the two means and of their difference give their covariance.
ratios as (
    select
        *,
        case when whole_mean - {{ margin('whole') }} > 1e-12 then causal_mean / whole_mean end as share_mean,
        sqrt(abs(
            (1 - share_mean) * (causal_error ** 2 - share_mean * whole_error ** 2)
            + share_mean * gamed_error ** 2
        )) / whole_mean as share_error,
        case when share_mean is not null then misreported_mean / whole_mean end as misreported_share,
        whole_degrees as share_degrees
    from means
)

-- The root of a difference that should be 0 keeps only about eight decimals.
select
    ratios.setting,
    settings.data_origin,
    ratios.responder,
    ratios.responder_kind,
    ratios.agents,
    round(ratios.share_mean, 6) + 0 as estimate,
    round(ratios.share_mean - {{ margin('ratios.share') }}, 6) + 0 as ci_low,
    round(ratios.share_mean + {{ margin('ratios.share') }}, 6) + 0 as ci_high,
    round(1 - ratios.share_mean - ratios.misreported_share, 6) + 0 as unhelpful_share,
    round(ratios.misreported_share, 6) + 0 as misreported_share
from ratios
inner join settings using (setting)
order by ratios.setting, ratios.responder
