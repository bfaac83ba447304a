with

bins as (
    select
        *,
        {{ bin_of('10 * (sum(baseline_share) over upwards - baseline_share)', 10) }} as decile
    from {{ ref('period_scores') }}
    window upwards as (partition by setting, period order by score_bin)
),

deciles as (
    select
        setting,
        period,
        sum(baseline_share) as share_before,
        sum(share) as share_after
    from bins
    group by setting, period, decile
)

select
    setting,
    period,
    {{ psi('share_before', 'share_after') }} as psi
from deciles
group by all
