select * from {{ source('tables', 'features') }}

union all

select * replace ('misreport' as role) from {{ source('internal', 'unlisted_misreports') }}
