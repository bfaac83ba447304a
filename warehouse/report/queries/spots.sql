select feature, is_causal, share_admitted, text_before, text_after, bad_rate
from weak_spots
where setting = $setting and share_admitted > 0
order by share_admitted desc, feature
