with

pairs as (
    select * from {{ ref('int_trial_pairs') }}
    where remedy != '' and metric != 'bad_rate_if_declined_better'
),

-- Turned so that higher is better. Volumes are neither good nor bad, and `current` is not at the same one.
contests as (
    select
        *,
        case when metric in ('auc', 'lowest_impact_ratio', 'profit') then 1 else -1 end as way,
        way * estimate as merit,
        way * other_estimate as other_merit,
        (least(way * ci_low, way * ci_high) > 0) is true as is_clearly_better
    from pairs
    where
        'current' not in (remedy, other_remedy)
        and metric not in ('acceptance_rate', 'acceptance_if_nobody_responds', 'exposure', 'checked_share')
),

merits as (
    select distinct
        setting,
        responder,
        metric,
        merit as edge
    from contests
),

-- A rank ends only where every remedy above is clearly better than every remedy below.
edges as (
    select
        setting,
        responder,
        metric,
        merits.edge
    from merits
    inner join contests using (setting, responder, metric)
    where contests.merit >= merits.edge and contests.other_merit < merits.edge
    group by all
    having bool_and(contests.is_clearly_better)
),

ranks as (
    select
        setting,
        responder,
        metric,
        contests.remedy,
        contests.round,
        1 + count(*) filter (where edges.edge > contests.merit) as rank
    from contests
    left join edges using (setting, responder, metric)
    where contests.other_remedy = 'stricter' and contests.merit is not null
    group by all
)

select
    setting,
    responders.data_origin,
    responder,
    responders.responder_kind,
    pairs.adoption,
    remedy as policy,
    nullif(round, 0) as round,
    round = max(round) over (partition by setting, responder, remedy) as is_final,
    metric,
    pairs.estimate,
    pairs.estimate_ci_low,
    pairs.estimate_ci_high,
    pairs.difference,
    pairs.ci_low,
    pairs.ci_high,
    ranks.rank,
    responders.money_unit,
    {{ per_year('pairs.estimate') }} as estimate_per_year,
    policies.check_cost,
    policies.own_threshold,
    policies.threshold_unit,
    policies.accepts_if,
    policies.is_off_volume,
    policies.caveat,
    responders.fidelity_error
from pairs
inner join {{ source('internal', 'remedy_policies') }} as policies using (setting, responder, remedy, round)
inner join {{ ref('int_population_responders') }} as responders using (setting, responder)
left join ranks using (setting, responder, remedy, round, metric)
where pairs.other_remedy = 'stricter' and (metric != 'lowest_impact_ratio' or pairs.estimate is not null)
order by all
