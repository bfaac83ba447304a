select measure, responder, bin_low, bin_high, share_before, share_after as share
from outcome_histograms
where setting = $setting
order by measure != 'score', measure, responder, bin_low
