{{ config(materialized='table') }}

{% set metrics = trial_ratios() | list + ['auc', 'lowest_impact_ratio'] %}

-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

estimates as (select * from {{ ref('int_trial_estimates') }}),

terms as (select * from {{ ref('int_trial_terms') }}),

-- Today's policy is paired with its own adoption 0, and each remedy with every remedy.
pairs as (
    select
        one.*,
        other.trial_number as other_trial_number,
        other.remedy as other_remedy,
        {% for metric in metrics %}
            other.{{ metric }} as other_{{ metric }},
        {% endfor %}
        other.round as other_round
    from estimates as one
    inner join estimates as other using (setting, responder, replicate)
    where case when one.remedy = '' then other.remedy = '' and other.adoption = 0 else other.remedy != '' end
),

variances as (
    select
        pairs.trial_number,
        {% for metric in metrics %}
            {% set gap = '(one.%s - other.%s)' % (metric, metric) %}
            sum(one.{{ metric }} * one.{{ metric }}) as {{ metric }}_variance,
            sum({{ gap }} * {{ gap }}) as {{ metric }}_paired_variance,
        {% endfor %}
        pairs.other_trial_number
    from pairs
    inner join terms as one using (trial_number)
    inner join terms as other
        on pairs.other_trial_number = other.trial_number and one.person = other.person
    group by all
),

by_metric as (
    select
        * exclude (figures),
        unnest(figures, recursive := true)  -- noqa: AL03
    from (
        select
            setting,
            responder,
            adoption,
            remedy,
            round,
            variation_number,
            other_remedy,
            other_round,
            replicate,
            all_good + all_bad as people,
            [
                {% for metric in metrics %}
                    {
                        'metric': '{{ metric }}',
                        'estimate': {{ metric }},
                        'other_estimate': other_{{ metric }},
                        'variance': {{ metric }}_variance,
                        'paired_variance': {{ metric }}_paired_variance
                    }{{ ',' if not loop.last }}
                {% endfor %}
            ] as figures
        from pairs
        left join variances using (trial_number, other_trial_number)
    )
),

margins as (
    select
        *,
        estimate - other_estimate as difference,
        {{ trial_margin('variance', 'estimate') }} as margin,
        {{ trial_margin('paired_variance', 'difference') }} as paired_margin
    from by_metric
    window
        alike as (
            partition by
                setting, responder, adoption, remedy, round, variation_number,
                other_remedy, other_round, metric
        )
    qualify replicate = 0
)

select
    setting,
    responder,
    adoption,
    remedy,
    round,
    nullif(variation_number, 0) as variation_number,
    other_remedy,
    other_round,
    metric,
    round(people, 6) as people,
    {{ steady_in_its_unit('margins.estimate') }} as estimate,
    {{ metric_interval('estimate', 'margins.estimate', 'margin') }},
    {{ steady_in_its_unit('other_estimate') }} as other_estimate,
    {{ steady_in_its_unit('margins.difference') }} as difference,
    {{ steady_in_its_unit('margins.difference - paired_margin') }} as ci_low,
    {{ steady_in_its_unit('margins.difference + paired_margin') }} as ci_high
from margins
where margins.estimate is not null or not ({{ is_money() }} or metric = 'checked_share')
