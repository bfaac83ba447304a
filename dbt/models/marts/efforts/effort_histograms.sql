{% set bins = var('effort_bins', 40) %}

with

settings as (select * from {{ ref('stg_settings') }}),

spans as (
    select
        setting,
        responder,
        responder_kind,
        feature,
        sum(weight) as total,
        greatest(min(effort), avg(effort) - 3 * stddev_pop(effort)) as low,
        least(max(effort), avg(effort) + 3 * stddev_pop(effort)) as high
    from {{ with_weights(ref('stg_efforts')) }}
    group by all
),

ranges as (
    select
        setting,
        {{ settled('least(min(low), 0)') }} as low_end,
        coalesce(nullif({{ settled('greatest(max(high), 0) - least(min(low), 0)') }}, 0), 1) / {{ bins }}
            as width
    from spans
    group by all
),

counts as (
    select
        efforts.setting,
        efforts.responder,
        efforts.feature,
        {{ bin_of('(efforts.effort - ranges.low_end) / ranges.width', bins) }} as bin,
        sum(efforts.weight) as responses
    from {{ with_weights(ref('stg_efforts')) }} as efforts
    inner join ranges using (setting)
    group by all
),

bins as (select unnest(range({{ bins }})) as bin)

select
    spans.setting,
    settings.data_origin,
    spans.responder,
    spans.responder_kind,
    spans.feature,
    ranges.low_end + bins.bin * ranges.width as bin_low,
    ranges.low_end + (bins.bin + 1) * ranges.width as bin_high,
    coalesce(counts.responses, 0) / spans.total as share
from spans
inner join settings using (setting)
inner join ranges using (setting)
cross join bins
left join counts using (setting, responder, feature, bin)
order by spans.setting, spans.responder, spans.feature, bin_low
