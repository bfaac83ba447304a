with

settings as (select * from {{ ref('stg_settings') }}),

checks as (select * from {{ ref('stg_checks') }})

select
    checks.setting,
    settings.data_origin,
    checks.subject,
    checks.responder,
    case when checks.responder is not null then 'llm' end as responder_kind,
    checks.check_name,
    checks.passed,
    checks.severity,
    checks.observed,
    checks.failing_rows
from checks
left join settings using (setting)
order by checks.passed, checks.setting, checks.subject, checks.responder, checks.check_name
