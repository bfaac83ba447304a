select
    'dataset' as subject,
    *
from {{ source('tables', 'dataset_checks') }}

union all by name

select
    'advisor' as subject,
    *
from {{ source('tables', 'advisor_checks') }}

union all by name

select
    'views' as subject,
    *
from {{ source('tables', 'view_checks') }}
