with

counts as (
    select
        setting,
        data_origin,
        responder,
        responder_kind,
        group_name,
        {{ count_calls('status') }}
    from {{ ref('advice_calls') }}
    where shown_group is null and is_reading is not true and is_further is not true
    group by all
)

select
    *,
    valid / nullif(valid + invalid + refused, 0) as valid_share
from counts
order by setting, responder, group_name
