select setting, rule, condition, responder, declined_share, only_reason_share, get_round_share, get_in_share
from rule_outcomes
where setting = $setting and responder_kind != 'published'
order by declined_share desc, rule, responder
