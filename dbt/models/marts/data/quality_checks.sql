{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('tables', 'responders') }}),

checks as (select * from {{ ref('stg_checks') }})

select
    checks.setting,
    settings.data_origin,
    checks.subject,
    checks.responder,
    responders.responder_kind,
    checks.check_name,
    checks.passed,
    checks.severity,
    checks.observed,
    checks.failing_rows
from checks
left join settings using (setting)
left join responders using (setting, responder)
order by checks.passed, checks.setting, checks.subject, checks.responder, checks.check_name
