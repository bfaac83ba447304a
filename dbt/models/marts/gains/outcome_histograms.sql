{% set bins = var('outcome_bins', 20) %}
{% set measures = {
    'score': 'score_%s', 'qualification_s1': 'qualification_%s_s1', 'qualification_s2': 'qualification_%s_s2',
} %}

with

settings as (select * from {{ ref('stg_settings') }}),

counts as (
    {% for measure, column in measures.items() %}
        select
            setting,
            responder,
            responder_kind,
            '{{ measure }}' as measure,
            {{ bin_of(column | format('before') ~ ' * ' ~ bins, bins) }} as bin_before,
            {{ bin_of(column | format('after') ~ ' * ' ~ bins, bins) }} as bin_after,
            sum(weight) as responses
        from {{ with_weights(ref('stg_scores')) }}
        group by all
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

bins as (select unnest(range({{ bins }})) as bin)

select
    counts.setting,
    settings.data_origin,
    counts.responder,
    counts.responder_kind,
    counts.measure,
    bins.bin / {{ bins }} as bin_low,
    (bins.bin + 1) / {{ bins }} as bin_high,
    sum(counts.responses * (counts.bin_before = bins.bin)::integer) / sum(counts.responses) as share_before,
    sum(counts.responses * (counts.bin_after = bins.bin)::integer) / sum(counts.responses) as share_after
from counts
inner join settings using (setting)
cross join bins
group by all
order by counts.setting, counts.responder, counts.measure, bin_low
