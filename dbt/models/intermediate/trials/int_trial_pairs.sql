{{ config(materialized='table') }}

{% set ratios = {
    'acceptance_rate': ('accepted', '1'),
    'acceptance_if_nobody_responds': ('accepted_before', '1'),
    'displaced_share': ('accepted_today * (1 - accepted)', 'accepted_today'),
    'bad_rate': ('accepted_unfavourable', 'accepted'),
    'bad_rate_if_none_causal': ('accepted * (1 - label_before)', 'accepted'),
    'bad_rate_if_declined_worse': ('accepted_unfavourable_if_worse', 'accepted'),
} %}
{% set metrics = ratios.keys() | list + ['auc', 'lowest_impact_ratio'] %}

-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

trials as (select * from {{ ref('int_trials') }}),

people as materialized (select * from {{ ref('int_trial_people') }}),

states as (
    select
        trial_number,
        record_number,
        score_before as score,
        (1 - moved) * label_before as good,
        (1 - moved) * (1 - label_before) as bad
    from people
    where moved < 1
    union all
    select
        trial_number,
        record_number,
        score_after as score,
        moved * label_after as good,
        moved * (1 - label_after) as bad
    from people
    where moved > 0
),

-- The weight of each outcome at lower scores. A tie counts half.
placements as materialized (
    select
        trial_number,
        score,
        sum(good) as good,
        sum(bad) as bad,
        sum(sum(good)) over upwards - sum(good) / 2 as good_below,
        sum(sum(bad)) over upwards - sum(bad) / 2 as bad_below
    from states
    group by trial_number, score
    window upwards as (partition by trial_number order by score rows unbounded preceding)
),

rankings as (
    select
        trial_number,
        sum(good) as all_good,
        sum(bad) as all_bad,
        sum(good * bad_below) / nullif(all_good * all_bad, 0) as auc
    from placements
    group by trial_number
),

by_group as (
    select
        trial_number,
        group_name,
        sum(accepted) as accepted,
        avg(accepted) as rate
    from people
    group by trial_number, group_name
    qualify {{ is_large_group('count(*)', 'sum(count(*)) over (partition by trial_number)') }}
),

extremes as (
    select
        trial_number,
        arg_min(by_group, (rate, group_name)) as lowest,
        arg_max(by_group, (rate, group_name)) as highest,
        min(rate) / nullif(max(rate), 0) as lowest_impact_ratio
    from by_group
    group by trial_number
    having count(*) > 1
),

totals as (
    select
        {% for metric, (above, below) in ratios.items() %}
            nullif(sum({{ below }}), 0) as {{ metric }}_base,
            sum({{ above }}) / {{ metric }}_base as {{ metric }},
        {% endfor %}
        trial_number
    from people
    group by trial_number
),

estimates as materialized (
    select * from trials
    inner join totals using (trial_number)
    inner join rankings using (trial_number)
    left join extremes using (trial_number)
),

-- A person's term is how far they pull an estimate, to first order. The squares add up to its variance.
auc_terms as (
    select
        trial_number,
        states.record_number,
        sum(
            states.good * (placements.bad_below - estimates.auc * estimates.all_bad)
            + states.bad * ((1 - estimates.auc) * estimates.all_good - placements.good_below)
        ) / nullif(any_value(estimates.all_good * estimates.all_bad), 0) as term
    from states
    inner join estimates using (trial_number)
    inner join placements using (trial_number, score)
    where estimates.replicate = 0
    group by trial_number, states.record_number
),

terms as materialized (
    select
        trial_number,
        record_number,
        {% for metric, (above, below) in ratios.items() %}
            ({{ above }} - {{ metric }} * {{ below }}) / {{ metric }}_base as {{ metric }},
        {% endfor %}
        term as auc,
        lowest_impact_ratio * case group_name
            when lowest.group_name then (accepted - lowest.rate) / nullif(lowest.accepted, 0)
            when highest.group_name then (highest.rate - accepted) / highest.accepted
            else 0
        end as lowest_impact_ratio
    from people
    inner join estimates using (trial_number)
    inner join auc_terms using (trial_number, record_number)
),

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
            sum(one.{{ metric }} ** 2) as {{ metric }}_variance,
            sum((one.{{ metric }} - other.{{ metric }}) ** 2) as {{ metric }}_paired_variance,
        {% endfor %}
        pairs.other_trial_number
    from pairs
    inner join terms as one using (trial_number)
    inner join terms as other
        on pairs.other_trial_number = other.trial_number and one.record_number = other.record_number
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
        {{ trial_margin('variance', 'var_samp(estimate) filter (where replicate > 0) over alike') }}
            as margin,
        {{ trial_margin('paired_variance', 'var_samp(difference) filter (where replicate > 0) over alike') }}
            as paired_margin
    from by_metric
    window
        alike as (
            partition by setting, responder, adoption, remedy, round, other_remedy, other_round, metric
        )
    qualify replicate = 0
)

select
    setting,
    responder,
    adoption,
    remedy,
    round,
    other_remedy,
    other_round,
    metric,
    round(people, 6) as people,
    {{ steady('margins.estimate') }} as estimate,
    {{ bounded_interval('estimate', 'margins.estimate', 'margin') }},
    {{ steady('other_estimate') }} as other_estimate,
    {{ steady('margins.difference') }} as difference,
    {{ steady('margins.difference - paired_margin') }} as ci_low,
    {{ steady('margins.difference + paired_margin') }} as ci_high
from margins
