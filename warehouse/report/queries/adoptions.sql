with figures as (
    select setting, responder, responder_kind, adoption, unlabelled_share, map(list(metric), list(impact)) as it
    from impact
    where setting = $setting and adoption > 0 and responder_kind != 'published'
    group by setting, responder, responder_kind, adoption, unlabelled_share
)
select responder, responder_kind, coalesce(advisor, responder) as advisor, adoption, unlabelled_share,
    it['acceptance_rate'].estimate as accepted, it['acceptance_rate'].change as accepted_change,
    it['acceptance_rate'].ci_low as accepted_ci_low, it['acceptance_rate'].ci_high as accepted_ci_high,
    it['bad_rate'].estimate as bad_rate, it['bad_rate'].change as bad_rate_change,
    it['bad_rate'].ci_low as bad_rate_ci_low, it['bad_rate'].ci_high as bad_rate_ci_high,
    it['bad_rate_if_none_causal'].baseline as bad_rate_if_none_causal_today,
    it['bad_rate_if_none_causal'].estimate as bad_rate_if_none_causal,
    it['bad_rate_if_declined_worse'].baseline as bad_rate_if_declined_worse_today,
    it['bad_rate_if_declined_worse'].estimate as bad_rate_if_declined_worse,
    it['loss'].estimate as loss, it['profit'].estimate as profit,
    it['lowest_impact_ratio'].baseline as lowest_ratio_today, it['lowest_impact_ratio'].estimate as lowest_ratio
from figures
left join (select setting, responder, advisor from learned_fidelity) using (setting, responder)
order by responder, adoption
