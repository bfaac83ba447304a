select responder, feature, is_causal, share_moved, text_before, text_after
from impact_moves
join features using (setting, feature)
where setting = $setting and responder_kind != 'published'
order by responder, effort_cost desc, feature
