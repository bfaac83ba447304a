select period, score_bin, share, baseline_share, accepts_if
from period_scores
join decision_rules using (setting)
where setting = $setting and is_latest and score_bin >= -25 and score_bin < 25
order by score_bin
