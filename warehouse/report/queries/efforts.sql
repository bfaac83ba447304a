select feature, wording, is_causal, responder, bin_low, bin_high, share, theory.mean_effort as theory_effort
from effort_histograms
join staging.stg_features as features using (setting, feature)
join (select setting, feature, mean_effort from effort_allocation where responder = 'theory') as theory
    using (setting, feature)
where setting = $setting
order by abs(theory_effort) desc, feature, responder, bin_low
