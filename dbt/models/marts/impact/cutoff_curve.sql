{% set ratios = {
    'acceptance_rate': ('taken', 'size'),
    'bad_rate': ('bad', 'taken'),
    'loss': ('lost', 'size / 1000'),
    'profit': ('earned - lost', 'size / 1000'),
} %}

-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

cutoffs as (select * from {{ source('internal', 'cutoffs') }}),

adoptions as (
    select * from {{ source('internal', 'adoptions') }}
    where adoption = 0 or is_of_verdict
),

people as not materialized (
    select
        setting,
        adoption,
        cutoff_number,
        record_number,
        population.person_identity,
        population.sample_weight,
        population.group_name,
        (not population.is_labelled)::integer as is_inferred,
        case
            when responses.acceptance is null then 0 else least(adoption * population.adoption_factor, 1)
        end as moved,
        (1 - moved) * (cutoff_number <= decisions.cutoffs_met)::integer as unmoved_in,
        moved * coalesce(responses.acceptance, 0) as moved_in,
        unmoved_in * (1 - population.label_before) as unmoved_bad,
        moved_in * (1 - coalesce(responses.label_after, 0)) as moved_bad,
        unmoved_bad * population.loss_if_bad + moved_bad * coalesce(responses.loss_if_bad, 0) as own_loss,
        (unmoved_in - unmoved_bad) * population.gain_if_good
        + (moved_in - moved_bad) * coalesce(responses.gain_if_good, 0) as own_gain
    from {{ source('internal', 'population') }} as population
    inner join {{ source('internal', 'cutoff_decisions') }} as decisions using (setting, record_number)
    inner join cutoffs using (setting)
    left join {{ source('internal', 'cutoff_responses') }} as responses
        using (setting, cutoff_number, record_number)
    inner join adoptions using (setting)
),

persons as (
    {{ by_person('people', ['setting', 'adoption', 'cutoff_number', 'group_name'], {
        'size': '1',
        'taken': 'unmoved_in + moved_in',
        'inferred': '(unmoved_in + moved_in) * is_inferred',
        'bad': 'unmoved_bad + moved_bad',
        'lost': 'own_loss',
        'earned': 'own_gain',
    }) }}
),

totals as (
    select
        setting,
        adoption,
        cutoff_number,
        {% for metric, (above, below) in ratios.items() %}
            {{ ratio_of_sums(metric, above, below) }},
        {% endfor %}
        count(*) as people,
        sum(inferred) / nullif(sum(taken), 0) as unlabelled_share
    from persons
    group by setting, adoption, cutoff_number
),

by_group as (
    select
        setting,
        adoption,
        cutoff_number,
        group_name,
        {{ ratio_of_sums('rate', 'taken', 'size') }}
    from persons
    group by setting, adoption, cutoff_number, group_name
    window everyone as (partition by setting, adoption, cutoff_number)
    qualify {{ is_large_group('sum(size)', 'sum(sum(size)) over everyone') }}
),

extremes as (
    select
        setting,
        adoption,
        cutoff_number,
        min(rate) / nullif(max(rate), 0) as lowest_impact_ratio,
        (
            arg_min(rate_variance, (rate, group_name))
            + lowest_impact_ratio ** 2 * arg_max(rate_variance, (rate, group_name))
        ) / nullif(max(rate), 0) ** 2 as lowest_impact_ratio_variance
    from by_group
    group by setting, adoption, cutoff_number
    having count(*) > 1
),

points as (
    select
        *,
        row_number() over (partition by setting, adoption order by round(profit, 4) desc, cutoff_number desc)
        = case when profit is not null then 1 end as is_most_profitable
    from totals
    left join extremes using (setting, adoption, cutoff_number)
),

by_metric as (
    {% for metric in ratios | list + ['lowest_impact_ratio'] %}
        select
            *,
            '{{ metric }}' as metric,
            {{ metric }} as figure,
            {{ metric }}_variance as variance
        from points
        where {{ metric }} is not null
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

-- A learned responder's interval would have to cover which agents were asked, which only `impact` does.
margins as (
    select
        *,
        case when adoption = 0 or replicates = 0 then {{ trial_margin('variance') }} end as margin
    from by_metric
    inner join {{ source('internal', 'population_responders') }} using (setting)
    where is_most_harmful
)

select
    setting,
    settings.data_origin,
    responder,
    responder_kind,
    adoption,
    cutoff_number,
    cutoffs.own_threshold as threshold,
    cutoffs.accepts_if,
    metric,
    {{ steady_in_its_unit('figure') }} as estimate,
    {{ metric_interval(none, 'figure', 'margin') }},
    cutoffs.is_today,
    is_most_profitable,
    {{ steady('margins.unlabelled_share') }} as unlabelled_share,
    coalesce(margins.unlabelled_share > 0.05, false) as rests_on_inferred_labels,
    people,
    settings.money_unit
from margins
inner join cutoffs using (setting, cutoff_number)
inner join {{ ref('stg_settings') }} as settings using (setting)
order by all
