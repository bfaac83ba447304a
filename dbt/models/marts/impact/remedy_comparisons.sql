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
    responders.fidelity_error
from {{ ref('int_trial_pairs') }} as pairs
inner join {{ ref('int_population_responders') }} as responders using (setting, responder)
where
    pairs.remedy != '' and pairs.difference is not null
    and (pairs.remedy != pairs.other_remedy or pairs.round != pairs.other_round)
order by all
