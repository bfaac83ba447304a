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
        {{ verdict_of('ci_low', 'ci_high') }} as verdict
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

    {% for view in ['impact', 'remedies'] %}
        union all by name

        select
            * replace (estimate_ci_low as ci_low, estimate_ci_high as ci_high),
            case
                when paired.ci_low < paired.ci_high then {{ verdict_of('paired.ci_low', 'paired.ci_high') }}
            end as verdict
        from {{ ref(view) }} as paired
    {% endfor %}

    union all by name

    select * from {{ ref('adverse_impact') }}
    unpivot (
        estimate
        for metric in (impact_ratio, rejection_ratio, false_rejection_rate, false_acceptance_rate)
    )

    union all by name

    select * from {{ ref('weak_spots') }}
    unpivot (
        estimate for metric in (
            share_admitted, median_move,
            {% for it in ['bad_rate', 'exposure', 'loss', 'profit'] %}
                {{ it }} as '{{ it }}_of_admitted'{{ ',' if not loop.last }}
            {% endfor %}
        )
    )

    union all by name

    select * from {{ ref('learned_fidelity') }}
    unpivot (estimate for metric in (score_increase_error, newly_accepted_error))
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
    figures.verdict,
    figures.adoption,
    figures.attribute,
    figures.policy,
    figures.round
from figures
inner join cells using (setting)
inner join settings using (setting)
order by all
