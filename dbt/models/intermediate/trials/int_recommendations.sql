{% set figures = [
    'bad_rate', 'acceptance_rate', 'acceptance_if_nobody_responds', 'displaced_share', 'lowest_impact_ratio',
    'profit',
] %}

with

most_harmful as (
    select * from {{ source('internal', 'population_responders') }}
    where is_most_harmful
),

policies as (
    select
        * exclude (remedy, round),
        remedy as policy,
        nullif(round, 0) as round
    from {{ source('internal', 'remedy_policies') }}
),

tried as (
    select
        {% for figure in figures %}
            max(remedies.estimate) filter (where remedies.metric = '{{ figure }}') as {{ figure }},
        {% endfor %}
        setting,
        responder,
        remedies.policy,
        remedies.round
    from {{ ref('remedies') }} as remedies
    semi join most_harmful using (setting, responder)
    where remedies.is_final
    group by all
),

-- A remedy must lower the bad rate, or raise the profit.
candidates as (
    select
        tried.*,
        policies.adoption,
        policies.own_threshold,
        policies.threshold_unit,
        policies.accepts_if,
        policies.is_off_volume
    from tried
    inner join policies using (setting, responder, policy)
    where tried.round is not distinct from policies.round
    qualify
        tried.policy != 'current'
        and (
            tried.profit
            > max(tried.profit) filter (where tried.policy = 'current') over (partition by tried.setting)
            or tried.bad_rate
            < max(tried.bad_rate) filter (where tried.policy = 'current') over (partition by tried.setting)
        )
),

-- One that misses today's volume counts only if all do.
comparable as (
    select * from candidates
    qualify is_off_volume = min(is_off_volume) over (partition by setting)
),

beaten as (
    select
        pairs.setting,
        pairs.policy
    from {{ ref('remedy_comparisons') }} as pairs
    inner join comparable as one using (setting, responder, policy)
    inner join comparable as other on pairs.setting = other.setting and pairs.other_policy = other.policy
    where
        (pairs.metric, pairs.verdict)
        = case when one.profit is null then ('bad_rate', 'higher') else ('profit', 'lower') end
        and pairs.round is not distinct from one.round and pairs.other_round is not distinct from other.round
),

best as (
    select comparable.* from comparable
    anti join beaten using (setting, policy)
),

recommended as (
    select * from best
    qualify row_number() over (partition by setting order by displaced_share, -profit, bad_rate, policy) = 1
)

select
    recommended.*,
    coalesce(
        list(best.policy order by -best.profit, best.bad_rate, best.policy)
        filter (where best.policy != recommended.policy),
        []
    ) as tied_policies
from recommended
inner join best using (setting)
group by all
