with

population as (select * from {{ source('internal', 'population') }}),

features as (select * from {{ source('tables', 'features') }} where is_causal is not null),  -- noqa: LT14

moves as (
    select *  -- noqa: RF02
    from {{ source('internal', 'single_moves') }}
    inner join population using (setting, record_number)
    inner join features using (setting, feature)
),

rejected as (
    select
        setting,
        count(*) filter (where not is_accepted) as rejected
    from population
    group by setting
),

admitted as (
    select
        setting,
        feature,
        count(*) as movers,
        sum(1 - coalesce(caught_share, 0)) as admitted,
        list_sort(list(value_after - value_before)) as distances,
        1 - avg(label_after) as bad_share,
        {{ t_quantile('nullif(count(*) - 1, 0)') }} * nullif(stddev_samp(label_after), 0) / sqrt(count(*))
            as bad_share_margin,
        1 - avg(label_before) as bad_share_before
    from moves
    group by setting, feature
),

typical as (
    {{ typical_move('moves', ['setting', 'feature']) }}
),

joined as (
    select *  -- noqa: RF02
    from features
    inner join rejected using (setting)
    left join admitted using (setting, feature)
    left join typical using (setting, feature)
),

spots as (
    select
        *,
        coalesce(admitted, 0) / nullif(rejected, 0) as admitted_mean,
        nullif(rejected, 0) as admitted_worth,
        case when not is_categorical then distances end as ordered,
        -- The ranks between which the median lies, by the normal approximation to the binomial.
        floor(movers / 2 - 0.98 * sqrt(movers))::bigint as outer_rank
    from joined
),

shares as (
    select
        *,
        {{ share_with_interval('admitted') }}
    from spots
)

select
    setting,
    settings.data_origin,
    shares.feature,
    shares.is_causal,
    shares.rejected,
    coalesce(shares.admitted, 0)::bigint as admitted,
    shares.estimate as share_admitted,
    shares.ci_low as share_admitted_ci_low,
    shares.ci_high as share_admitted_ci_high,
    shares.ordered[(shares.movers + 1) // 2] as median_move,
    case when shares.outer_rank > 0 then shares.ordered[shares.outer_rank] end as median_move_ci_low,
    case when shares.outer_rank > 0 then shares.ordered[-shares.outer_rank] end as median_move_ci_high,
    shares.typical_before,
    shares.typical_after,
    {{ in_words('shares.typical_before', 'shares.levels') }} as text_before,
    {{ in_words('shares.typical_after', 'shares.levels') }} as text_after,
    {{ settled('shares.bad_share') }} as bad_rate,
    {{ bounded_interval('bad_rate', 'shares.bad_share', 'shares.bad_share_margin') }},
    {{ settled('shares.bad_share_before') }} as bad_rate_if_none_causal
from shares
inner join {{ ref('stg_settings') }} as settings using (setting)
order by setting asc, share_admitted desc, shares.feature asc
