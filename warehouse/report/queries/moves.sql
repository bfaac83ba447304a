select responder, feature, noun, wording, role, is_causal, is_categorical, levels, typical_before, typical_after,
    text_before, text_after, share_moved
from impact_moves
join staging.stg_features as features using (setting, feature)
where setting = $setting and responder_kind != 'published'
order by responder, effort_cost desc, feature
