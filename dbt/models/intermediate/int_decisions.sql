with

settings as (select * from {{ ref('stg_settings') }}),

outcomes as (select * from {{ ref('int_response_outcomes') }})

select
    outcomes.*,
    {{ accepts('outcomes.score_before', 'settings.threshold') }} is false as was_rejected,
    {{ accepts('outcomes.score_after', 'settings.threshold') }} as is_accepted,
    {{ accepts('outcomes.qualification_after_s1', 'settings.threshold') }} as is_qualified_s1,
    {{ accepts('outcomes.qualification_after_s2', 'settings.qualified_from') }} as is_qualified_s2
from outcomes
inner join settings using (setting)
