select responder, assumption, variation, adoption, change, ci_low, ci_high, verdict, is_small_harm, overturns_verdict
from sensitivity
where setting = $setting
qualify assumption != 'adoption' or adoption in (min(adoption) over (), max(adoption) over ())
order by assumption != 'none', assumption, adoption, variation
