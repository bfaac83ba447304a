select setting, data_origin, paper_setting, goal, units, effort_limit, agents, agents_of,
    rows_read, rows_kept, rows_unlabelled, policy_kind, auc, threshold, why_truth_is_linear,
    accepts_if, qualified_from, weight_column, person_column, money_unit,
    data_digests, left(coalesce(source_sha256, policy_digest), 12) as model_digest,
    strftime(started_at, '%Y-%m-%d') as run_date, study ->> 'seed' as seed,
    (keys -> 'money') ->> 'loss' as money_loss, (keys -> 'money') ->> 'gain' as money_gain,
    (keys -> 'label') ->> 'column' as label_column, ((keys -> 'label') ->> 'above')::double as label_above,
    ((keys -> 'label') -> 'favourable')::varchar[] as favourable,
    (keys ->> 'declined_odds')::double as declined_odds,
    ((keys -> 'remedies') ->> 'same_volume') is distinct from 'false' as keeps_volume,
    causal_features, other_features, has_groups, has_misreports, reaches, caught, wordings,
    conversions, ordered_conversions
from settings
join (
    select setting, max(agents) as agents, map(list(responder), list(agents)) as agents_of
    from score_increase group by setting
) using (setting)
join (select setting, rows_kept, rows_unlabelled from datasets) using (setting)
join (select setting, auc from policy_quality where policy = 'f') using (setting)
join decision_rules using (setting)
left join (select setting, list(left(sha256, 12) order by location) as data_digests from sources group by setting)
    using (setting)
left join (
    select *, json_transform(study -> 'settings', '"MAP(VARCHAR, JSON)"')[setting] as keys from setting_runs
) using (setting)
join (
    select setting,
        coalesce(list(wording order by feature) filter (where is_causal), []) as causal_features,
        coalesce(list(wording order by feature) filter (where not is_causal), []) as other_features,
        bool_or(role = 'misreport') as has_misreports, count(conversion) as conversions,
        count(conversion) filter (where not is_categorical) as ordered_conversions,
        coalesce(list(wording || ' ' || reach order by feature) filter (where reach is not null), []) as reaches,
        list({'wording': wording, 'share': (lever_keys ->> 'caught')::double} order by feature)
            filter (where (lever_keys ->> 'caught')::double > 0) as caught,
        map(list(feature), list(wording)) as wordings,
        bool_or(role = 'group' and source_column != '') as has_groups
    from staging.stg_features group by setting
) using (setting)
order by setting
