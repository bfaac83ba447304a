select
    setting,
    unnest(levels) as group_name
from {{ source('tables', 'features') }}
where role = 'group'
