select feature, noun, wording, role, is_causal, is_categorical, levels, typical_before, typical_after,
    text_before, text_after, admitted, share_admitted, bad_rate, profit
from weak_spots
join staging.stg_features using (setting, feature, is_causal)
where setting = $setting and share_admitted > 0
order by share_admitted desc, feature
