{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

omissions as (select * from {{ source('tables', 'omissions') }})

select
    omissions.setting,
    settings.data_origin,
    omissions.file,
    omissions.data_row,
    omissions.reason,
    omissions.is_filtered
from omissions
inner join settings using (setting)
order by omissions.setting, omissions.file, omissions.data_row
