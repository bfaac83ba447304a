select responder, feature, is_causal, share_moved, text_before, text_after
from move_summaries
join features using (setting, feature)
join effort_allocation using (setting, responder, feature)
where setting = $setting and share_moved > 0
order by responder, mean_effort ** 2 + coalesce(sd_effort, 0) ** 2 desc, feature
