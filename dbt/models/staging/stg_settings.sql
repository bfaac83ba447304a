with

settings as (select * from {{ source('tables', 'settings') }}),

rules as (select * from {{ source('tables', 'decision_rules') }})

select
    settings.*,
    rules.policy_kind,
    rules.policy_kind in ('fitted', 'scorecard') as is_linear
from settings
inner join rules using (setting)
