select metric, responder, adoption, threshold, accepts_if, estimate, is_today, is_most_profitable,
    rests_on_inferred_labels, money_unit
from cutoff_curve
where setting = $setting and is_of_verdict and metric != 'loss'
order by metric, adoption, cutoff_number
