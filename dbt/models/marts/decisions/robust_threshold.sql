{% set figures = ['right_before', 'right_after', 'change'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

agents as (select * from {{ source('tables', 'agents') }}),

-- Scores are rounded so that no cut falls between agents who all stopped just past the threshold.
placed as (
    select
        decisions.*,
        round(decisions.score_after, 8) as score,
        1 / count(*) over (partition by decisions.setting, decisions.responder, decisions.agent_id) as weight,
        dense_rank() over (partition by decisions.setting, decisions.responder order by agents.agent_number)
            as place
    from {{ ref('int_decisions') }} as decisions
    inner join agents using (setting, agent_id)
),

responses as (
    select
        *,
        2 * place <= max(place) over (partition by setting, responder) as is_first_half
    from placed
),

-- The cuts to try: each score, just above each, and today's threshold. Raising the cut past an
-- unqualified agent gains that agent, and past a qualified one loses them.
cuts as (
    select
        responses.setting,
        responses.responder,
        settings.threshold,
        unnest([responses.score, responses.score + 5e-9, round(settings.threshold, 8)]) as cut,
        unnest([0, responses.weight * (1 - 2 * responses.is_qualified_s2::integer), 0]) as gain
    from responses
    inner join settings using (setting)
    where responses.is_first_half
),

merits as (
    select
        *,
        round(sum(gain) over (partition by setting, responder order by cut), 6) as merit
    from cuts
),

chosen as (
    select
        setting,
        responder,
        arg_min(cut, (-merit, abs(cut - threshold), cut)) as robust_threshold
    from merits
    group by all
),

tested as (
    select
        responses.setting,
        responses.responder,
        responses.responder_kind,
        responses.agent_id,
        avg((responses.is_accepted = responses.is_qualified_s2)::integer) as right_before,
        avg(((responses.score >= chosen.robust_threshold) = responses.is_qualified_s2)::integer)
            as right_after,
        right_after - right_before as change
    from responses
    left join chosen using (setting, responder)
    where not responses.is_first_half
    group by all
),

means as (
    {{ means('tested', ['setting', 'responder', 'responder_kind'], figures, ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    settings.threshold,
    chosen.robust_threshold,
    means.agents,
    {{ settled('means.right_before_mean') }} as accuracy,
    {{ settled('means.right_after_mean') }} as robust_accuracy,
    {{ mean_with_interval('means.change', 'accuracy_change') }}
from means
inner join settings using (setting)
left join chosen using (setting, responder)
order by means.setting, means.responder
