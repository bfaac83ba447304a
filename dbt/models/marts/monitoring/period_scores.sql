with

bins as (select * from {{ source('internal', 'period_bins') }}),

baseline as (
    select * from bins
    where period = 'baseline'
)

select
    bins.setting,
    periods.data_origin,
    bins.period,
    periods.is_latest,
    bins.score_bin,
    bins.own_score,
    {{ steady('bins.bin_share') }} as share,
    {{ steady('baseline.bin_share') }} as baseline_share
from bins
inner join {{ ref('stg_periods') }} as periods using (setting, period)
inner join baseline using (setting, score_bin)
where bins.bin_share > 0 or baseline.bin_share > 0
order by all
