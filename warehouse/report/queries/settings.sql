select setting, data_origin, paper_setting, goal, units, effort_limit, agents, agents_of,
    rows_read, rows_kept, rows_unlabelled, policy_kind, auc, threshold, why_truth_is_linear,
    accepts_if, qualified_from,
    causal_features, other_features, has_groups, has_misreports, reaches, conversions
from settings
join (
    select setting, max(agents) as agents, map(list(responder), list(agents)) as agents_of
    from score_increase group by setting
) using (setting)
join (select setting, rows_kept, rows_unlabelled from datasets) using (setting)
join (select setting, auc from policy_quality where policy = 'f') using (setting)
join decision_rules using (setting)
join (
    select setting,
        coalesce(list(feature order by feature) filter (where is_causal), []) as causal_features,
        coalesce(list(feature order by feature) filter (where not is_causal), []) as other_features,
        bool_or(role = 'misreport') as has_misreports, count(reach) as reaches, count(conversion) as conversions,
        bool_or(role = 'group' and source_column != '') as has_groups
    from features group by setting
) using (setting)
order by setting
