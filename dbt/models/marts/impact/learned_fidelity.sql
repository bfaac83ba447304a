with

responders as (select * from {{ source('internal', 'population_responders') }}),

errors as (
    select
        *,
        score_after - score_before as real_increase,
        learned_score - score_after as score_miss,
        case when not is_accepted then is_accepted_after::integer end as real_acceptance,
        learned_acceptance - real_acceptance as acceptance_miss
    from {{ source('internal', 'learned_trials') }}
),

averages as (
    {{ means(
        'errors',
        ['setting', 'responder'],
        ['real_increase', 'score_miss', 'real_acceptance', 'acceptance_miss', 'learned_distance', 'mean_distance']
    ) }}
)

select
    setting,
    settings.data_origin,
    responder,
    responders.responder_kind,
    responders.advisor,
    responders.answers,
    responders.answers_needed,
    responders.agents_to_ask,
    {{ settled('real_increase_mean') }} as score_increase,
    {{ mean_with_interval('score_miss', 'score_increase_error') }},
    {{ settled('real_acceptance_mean') }} as newly_accepted,
    {{ mean_with_interval('acceptance_miss', 'newly_accepted_error') }},
    {{ settled('learned_distance_mean') }} as effort_distance,
    {{ settled('mean_distance_mean') }} as mean_effort_distance
from responders
inner join {{ ref('stg_settings') }} as settings using (setting)
left join averages using (setting, responder)
where responders.responder_kind = 'learned'
order by all
