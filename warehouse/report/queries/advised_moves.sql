select responder, feature, noun, wording, role, is_causal, is_categorical, levels, typical_before, typical_after,
    text_before, text_after, share_moved
from move_summaries
join staging.stg_features as features using (setting, feature)
join effort_allocation using (setting, responder, feature)
where setting = $setting and share_moved > 0
order by responder, mean_effort ** 2 + coalesce(sd_effort, 0) ** 2 desc, feature
