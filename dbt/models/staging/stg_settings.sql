select
    setting,
    data_origin,
    reference_group,
    rows_read
from {{ source('tables', 'settings') }}
