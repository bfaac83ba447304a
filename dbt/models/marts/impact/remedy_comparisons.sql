with

checks as (
    select
        setting,
        responder,
        remedy,
        round,
        policies.check_cost,
        1000 * nullif(pairs.estimate, 0) as checks
    from {{ ref('int_trial_pairs') }} as pairs
    inner join {{ source('internal', 'remedy_policies') }} as policies
        using (setting, responder, remedy, round)
    where pairs.metric = 'checked_share' and pairs.other_remedy = 'stricter'
)

select
    setting,
    responders.data_origin,
    responder,
    responders.responder_kind,
    pairs.remedy as policy,
    nullif(pairs.round, 0) as round,
    pairs.other_remedy as other_policy,
    nullif(pairs.other_round, 0) as other_round,
    pairs.metric,
    pairs.difference,
    pairs.ci_low,
    pairs.ci_high,
    {{ verdict_of('pairs.ci_low', 'pairs.ci_high') }} as verdict,
    {% for name, figure in [('', 'difference'), ('_ci_low', 'ci_low'), ('_ci_high', 'ci_high')] %}
        case
            when pairs.metric = 'profit' then round(checks.check_cost + pairs.{{ figure }} / checks.checks, 4)
        end as break_even_cost{{ name }},
    {% endfor %}
    responders.fidelity_error
from {{ ref('int_trial_pairs') }} as pairs
inner join {{ ref('int_population_responders') }} as responders using (setting, responder)
left join checks using (setting, responder, remedy, round)
where
    pairs.remedy != '' and pairs.difference is not null and pairs.metric != 'bad_rate_if_declined_better'
    and (pairs.remedy != pairs.other_remedy or pairs.round != pairs.other_round)
order by all
