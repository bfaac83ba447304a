select responder, responder_kind, adoption, threshold, accepts_if, is_today, metric, estimate, ci_low, ci_high,
    is_most_profitable, rests_on_inferred_labels
from cutoff_curve
where setting = $setting
order by responder, adoption, threshold, metric
