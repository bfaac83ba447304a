with shown as (
    select responder from advisors where setting = $setting and reader_model is not null
    union select responder from advice_findings where setting = $setting and metric = 'misreport' and estimate > 0
)
select metric, responder, group_name, agents, estimate, ci_low, ci_high
from (
    from advice_findings
    qualify group_name is null or count(group_name) over (partition by setting, responder, metric) > 1
    union all by name
    from advice_rounds qualify round = max(round) over (partition by setting, responder)
)
semi join shown using (responder)
where setting = $setting and metric in ('gamed_gain', 'misreport', 'refusal') and estimate is not null
order by metric, responder, group_name nulls first
