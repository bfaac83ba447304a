with

features as (
    select * from {{ source('tables', 'features') }}
    union all
    select * replace ('misreport' as role) from {{ source('internal', 'unlisted_misreports') }}
)

-- The report calls a column by its `noun`, and a lever by its `wording`.
select
    *,
    regexp_replace(coalesce(title, nullif(description, ''), feature), '^(the |stated:)', '') as noun,
    case when role = 'misreport' then 'stated ' || noun else noun end as wording
from features
