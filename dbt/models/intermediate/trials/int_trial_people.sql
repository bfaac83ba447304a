with

responses as (
    select * from {{ source('internal', 'remedy_responses') }}
    union all by name
    select
        *,
        '' as remedy,
        0 as round
    from {{ source('internal', 'population_responses') }}
),

odds as (
    select distinct
        setting,
        declined_odds
    from {{ source('internal', 'adoptions') }}
),

people as (
    select
        trials.trial_number,
        population.record_number,
        population.group_name,
        population.is_accepted::integer as accepted_today,
        population.label_before,
        case when population.is_labelled then 1 else odds.declined_odds end as worse_odds,
        coalesce(scores.score_before, population.score_before) as score_before,
        coalesce(scores.is_accepted, population.is_accepted)::integer as accepted_before,
        responses.score_after,
        responses.score_if_true,
        coalesce(responses.caught_share, 0) as caught,
        coalesce({{ unless_caught(
            'responses.is_accepted_after::double', 'responses.is_accepted_if_true::double', 'responses.caught_share'
        ) }}, 0) as accepted_after,
        coalesce(responses.label_after, 0) as label_after,
        case
            when responses.score_after is null then 0
            else least(trials.adoption * population.adoption_factor, 1)
        end as moved
    from {{ ref('int_trials') }} as trials
    inner join {{ source('internal', 'population') }} as population using (setting)
    inner join odds using (setting)
    left join {{ source('internal', 'remedy_scores') }} as scores
        using (setting, responder, remedy, round, record_number)
    left join responses using (setting, responder, remedy, round, replicate, record_number)
)

-- A person counts once unmoved and once moved. These are the shares of them that are so.
select
    *,
    (1 - moved) * accepted_before + moved * accepted_after as accepted,
    (1 - moved) * label_before + moved * label_after as favourable,
    (1 - moved) * accepted_before * (1 - label_before) + moved * accepted_after * (1 - label_after)
        as accepted_unfavourable,
    (1 - moved) * accepted_before * {{ bad_chance('label_before', 'worse_odds') }}
    + moved * accepted_after * {{ bad_chance('label_after', 'worse_odds') }} as accepted_unfavourable_if_worse
from people
