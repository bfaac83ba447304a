{% set metrics = [
    'acceptance_rate', 'acceptance_change', 'impact_ratio', 'rejection_ratio',
    'false_rejection_rate', 'false_acceptance_rate',
] %}

-- The formulas read best without their tables' names. -- noqa: disable=RF02
with

trials as (select * from {{ ref('int_trials') }} where remedy = '' and variation_number = 0),  -- noqa: LT14

members as not materialized (
    select
        people.* exclude (group_name),
        memberships.attribute,
        memberships.group_name
    from {{ ref('int_trial_people') }} as people
    inner join trials using (trial_number)
    inner join {{ source('internal', 'population_groups') }} as memberships using (setting, record_number)
),

persons as (
    {{ by_person('members', ['trial_number', 'attribute', 'group_name'], {
        'size': '1',
        'taken': 'accepted',
        'gained': 'accepted - accepted_before',
        'good': 'favourable',
        'bad_taken': 'accepted_unfavourable',
    }) }}
),

rates as (
    select
        trial_number,
        attribute,
        group_name,
        count(*) as people,
        sum(size) as stands_for,
        {{ ratio_of_sums('acceptance_rate', 'taken', 'size') }},
        {{ ratio_of_sums('acceptance_change', 'gained', 'size') }},
        {{ ratio_of_sums('false_rejection_rate', 'good - taken + bad_taken', 'good') }},
        {{ ratio_of_sums('false_acceptance_rate', 'bad_taken', 'size - good') }},
        {{ is_large_group('sum(size)', 'sum(sum(size)) over (partition by trial_number, attribute)') }}
            as is_large
    from persons
    group by trial_number, attribute, group_name
),

highest as (
    select
        trial_number,
        attribute,
        group_name as highest_group,
        acceptance_rate as highest_rate,
        acceptance_rate_variance as highest_variance
    from rates
    where is_large
    qualify row_number() over (
        partition by trial_number, attribute order by round(acceptance_rate, 12) desc, group_name asc
    ) = 1
),

-- The groups of one attribute share nobody, so their rates are independent.
ratios as (
    select
        *,
        acceptance_rate / nullif(highest_rate, 0) as impact_ratio,
        {{ variance_of_ratio(
            'impact_ratio', 'acceptance_rate_variance', 'highest_rate', 'highest_variance'
        ) }} * (group_name != highest_group)::integer as impact_ratio_variance,
        (1 - acceptance_rate) / nullif(1 - highest_rate, 0) as rejection_ratio,
        {{ variance_of_ratio(
            'rejection_ratio', 'acceptance_rate_variance', '1 - highest_rate', 'highest_variance'
        ) }} * (group_name != highest_group)::integer as rejection_ratio_variance
    from rates
    inner join trials using (trial_number)
    left join highest using (trial_number, attribute)
),

-- Where everyone in a group fares alike, the delta method would call its rate certain.
margins as (
    select
        {% for metric in metrics %}
            {{ trial_margin(
                'case when acceptance_rate_variance > 1e-15 then nullif(' ~ metric ~ '_variance, 0) end',
                metric
            ) }} as {{ metric }}_margin,
        {% endfor %}
        *
    from ratios
    window alike as (partition by setting, responder, adoption, attribute, group_name)
    qualify replicate = 0
)

select
    setting,
    data_origin,
    responder,
    responder_kind,
    adoption,
    attribute,
    group_name,
    people,
    round(stands_for, 6) as stands_for,
    not is_large as is_small,
    highest_group,
    {% for metric in metrics %}
        {{ steady('margins.' ~ metric) }} as {{ metric }},
        {{ bounded_interval(
            metric,
            'margins.' ~ metric,
            metric ~ '_margin',
            floor=-1 if 'change' in metric else 0,
            ceiling="'inf'::double" if 'ratio' in metric else 1
        ) }},
    {% endfor %}
    fidelity_error
from margins
inner join {{ ref('int_population_responders') }} using (setting, responder)
order by all
