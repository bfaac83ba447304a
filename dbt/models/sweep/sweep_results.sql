with

cells as (select * from {{ source('tables', 'sweep_cells') }}),

settings as (select * from {{ ref('stg_settings') }}),

figures as (
    select
        means.*,
        verdicts.verdict
    from {{ ref('int_metric_means') }} as means
    left join {{ ref('theory_verdicts') }} as verdicts using (setting, responder, metric)

    union all by name

    select
        * exclude (data_origin) replace (metric || '_disparity' as metric),
        case when ci_low > 0 then 'higher' when ci_high < 0 then 'lower' else 'inconclusive' end as verdict
    from {{ ref('group_disparities') }}

    union all by name

    select
        * exclude (data_origin),
        'mean_effort' as metric,
        mean_effort as estimate
    from {{ ref('effort_allocation') }}

    union all by name

    select * from {{ ref('effort_alignment') }}
    unpivot (estimate for metric in (effort_variance, l2_distance))

    union all by name

    select * from {{ ref('advice_efficiency') }}
    unpivot (
        estimate
        for metric in (effort_cost, net_utility, regret, efficiency, cost_matched_score, gaming_share)
    )

    union all by name

    select * rename (outcome as metric) from {{ ref('decision_outcomes') }}
)

select
    cells.base_setting as setting,
    settings.data_origin,
    cells.variant,
    cells.seed,
    figures.responder,
    figures.responder_kind,
    figures.metric,
    figures.group_name,
    figures.feature,
    figures.estimate,
    figures.ci_low,
    figures.ci_high,
    figures.verdict
from figures
inner join cells using (setting)
inner join settings using (setting)
order by all
