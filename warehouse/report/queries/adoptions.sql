select responder, responder_kind, adoption, adopters, people,
    accepted.baseline as accepted_today, accepted.estimate as accepted, accepted.change as accepted_change,
    accepted.ci_low as accepted_ci_low, accepted.ci_high as accepted_ci_high,
    bad.baseline as bad_rate_today, bad.estimate as bad_rate, bad.change as bad_rate_change,
    bad.ci_low as bad_rate_ci_low, bad.ci_high as bad_rate_ci_high,
    bound.estimate as bad_rate_if_none_causal, bound.ci_low as bound_ci_low
from (from impact where metric = 'acceptance_rate') as accepted
join (from impact where metric = 'bad_rate') as bad
    using (setting, responder, responder_kind, adoption, adopters, people)
join (from impact where metric = 'bad_rate_if_none_causal') as bound
    using (setting, responder, responder_kind, adoption, adopters, people)
where setting = $setting and adoption > 0 and (responder = 'theory' or responder_kind not in ('theory', 'published'))
order by responder, adoption
