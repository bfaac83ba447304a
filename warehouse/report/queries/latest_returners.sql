select responder, returners, admitted_share, admitted_share_ci_low, admitted_share_ci_high, alignment,
    baseline_alignment, is_best
from returner_outcomes
where setting = $setting and is_latest and returners >= $fewest
order by responder != 'observed', responder
