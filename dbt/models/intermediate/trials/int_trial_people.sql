with

responses as (
    select
        *,
        0 as variation_number
    from {{ source('internal', 'remedy_responses') }}
    union all by name
    select
        *,
        '' as remedy,
        0 as round,
        0 as variation_number
    from {{ source('internal', 'population_responses') }}
    union all by name
    select
        *,
        '' as remedy,
        0 as round
    from {{ source('internal', 'variation_responses') }}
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
        population.person_identity,
        population.sample_weight,
        population.group_name,
        trials.check_cost,
        coalesce(responses.is_checked, false)::integer as checked_after,
        {% for amount in ['exposure', 'loss_if_bad', 'gain_if_good'] %}
            population.{{ amount }} as {{ amount }}_before,
            coalesce(responses.{{ amount }}, 0) as {{ amount }}_after,
        {% endfor %}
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
    left join responses using (setting, responder, remedy, round, variation_number, replicate, record_number)
),

-- A person counts once unmoved and once moved.
shares as (
    select
        *,
        (1 - moved) * accepted_before as accepted_unmoved,
        moved * accepted_after as accepted_moved
    from people
)

select
    *,
    accepted_unmoved + accepted_moved as accepted,
    (1 - moved) * label_before + moved * label_after as favourable,
    accepted_unmoved * (1 - label_before) + accepted_moved * (1 - label_after) as accepted_unfavourable,
    {% for case, odds in [('worse', 'worse_odds'), ('better', '1 / worse_odds')] %}
        accepted_unmoved * {{ bad_chance('label_before', odds) }}
        + accepted_moved * {{ bad_chance('label_after', odds) }} as accepted_unfavourable_if_{{ case }},
    {% endfor %}
    accepted_unmoved * exposure_before + accepted_moved * exposure_after as accepted_exposure,
    accepted_unmoved * (1 - label_before) * loss_if_bad_before
    + accepted_moved * (1 - label_after) * loss_if_bad_after as accepted_loss,
    accepted_unmoved * label_before * gain_if_good_before
    + accepted_moved * label_after * gain_if_good_after as accepted_gain,
    case when check_cost is not null then accepted_unmoved + moved * checked_after end as checked,
    coalesce(checked * check_cost, 0) as checks_cost
from shares
