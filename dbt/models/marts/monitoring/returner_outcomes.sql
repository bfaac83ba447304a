-- The formulas read best without their tables' names. -- noqa: disable=RF02
with

responses as (select * from {{ source('internal', 'returner_responses') }}),

persons as (
    {{ by_person('responses', ['setting', 'period', 'responder', 'responder_kind'], {
        'size': '1',
        'admitted': 'acceptance',
        'gain': 'score_after - score_before',
        'own_square': 'move_square',
        'observed_square': 'observed_square',
        'product': 'move_product',
    }) }}
),

figures as (
    select
        setting,
        period,
        responder,
        responder_kind,
        count(*) as returners,
        {{ ratio_of_sums('admitted_share', 'admitted', 'size') }},
        {{ trial_margin('admitted_share_variance') }} as margin,
        sum(gain) / sum(size) as score_increase,
        nullif(sqrt(sum(own_square) * sum(observed_square)), 0) as lengths,
        case when responder_kind != 'observed' then {{ steady('sum(product) / lengths') }} end as alignment,
        stddev_samp(product) * sqrt(count(*)) / lengths as alignment_error
    from persons
    group by setting, period, responder, responder_kind
),

compared as (
    select
        *,
        max(alignment) filter (where period = 'baseline') over (partition by setting, responder)
            as baseline_alignment,
        -- The rejected tend to do better next time by luck alone, so only a rise in alignment counts.
        alignment - coalesce(baseline_alignment, 0) as rise
    from figures
)

select
    setting,
    periods.data_origin,
    period,
    periods.is_latest,
    responder,
    responder_kind,
    returners,
    {{ steady('compared.admitted_share') }} as admitted_share,
    {{ bounded_interval('admitted_share', 'compared.admitted_share', 'margin') }},
    {{ steady('score_increase') }} as score_increase,
    alignment,
    baseline_alignment,
    coalesce(
        row_number() over (partition by setting, period order by rise desc nulls last, responder asc) = 1
        and rise > 2 * alignment_error,
        false
    ) as is_best
from compared
inner join {{ ref('stg_periods') }} as periods using (setting, period)
order by all
