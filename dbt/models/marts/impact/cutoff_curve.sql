{% set ratios = {
    'acceptance_rate': ('taken', 'size'),
    'bad_rate': ('bad', 'taken'),
    'loss': ('lost', 'size'),
    'profit': ('kept', 'size'),
} %}

-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

sums as (select * from {{ ref('int_cutoff_sums') }}),

totals as (
    select
        setting,
        responder,
        adoption,
        cutoff_number,
        {% for metric, (above, below) in ratios.items() %}
            {{ ratio_of_summed(metric, above, below) }},
        {% endfor %}
        sum(people)::bigint as everyone,
        sum(inferred) / nullif(sum(taken), 0) as unlabelled_share
    from sums
    group by setting, responder, adoption, cutoff_number
),

by_group as (
    select
        setting,
        responder,
        adoption,
        cutoff_number,
        group_name,
        {{ ratio_of_summed('rate', 'taken', 'size') }}
    from sums
    group by setting, responder, adoption, cutoff_number, group_name
    window alike as (partition by setting, responder, adoption, cutoff_number)
    qualify {{ is_large_group('sum(size)', 'sum(sum(size)) over alike') }}
),

extremes as (
    select
        setting,
        responder,
        adoption,
        cutoff_number,
        min(rate) / nullif(max(rate), 0) as lowest_impact_ratio,
        arg_min(rate_variance, (rate, group_name)) as lowest_variance,
        arg_max(rate_variance, (rate, group_name)) as highest_variance,
        {{ variance_of_ratio('lowest_impact_ratio', 'lowest_variance', 'max(rate)', 'highest_variance') }}
            as lowest_impact_ratio_variance
    from by_group
    group by setting, responder, adoption, cutoff_number
    having count(*) > 1
),

points as (
    select
        *,
        row_number() over (
            partition by setting, responder, adoption order by round(profit, 7) desc, cutoff_number desc
        ) = case when profit is not null then 1 end as is_most_profitable
    from totals
    left join extremes using (setting, responder, adoption, cutoff_number)
),

by_metric as (
    {% for metric in ratios | list + ['lowest_impact_ratio'] %}
        select
            *,
            '{{ metric }}' as metric,
            {% set scale = 1000 if metric in ('loss', 'profit') else 1 %}
            {{ scale }} * {{ metric }} as figure,
            {{ scale * scale }} * {{ metric }}_variance as variance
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
    inner join {{ source('internal', 'population_responders') }} using (setting, responder)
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
    is_most_harmful and coalesce(adoption = 0 or adoptions.is_of_verdict, false) as is_of_verdict,
    is_most_profitable,
    {{ steady('margins.unlabelled_share') }} as unlabelled_share,
    coalesce(margins.unlabelled_share > 0.05, false) as rests_on_inferred_labels,
    everyone as people,
    settings.money_unit
from margins
inner join {{ source('internal', 'cutoffs') }} as cutoffs using (setting, cutoff_number)
left join {{ source('internal', 'adoptions') }} as adoptions using (setting, adoption)
inner join {{ ref('stg_settings') }} as settings using (setting)
order by all
