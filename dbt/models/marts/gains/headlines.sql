with

scores as (select * from {{ ref('score_increase') }}),

qualification as (
    select
        setting,
        responder,
        max(estimate) filter (where scenario = 's1') as qualification_improvement_s1,
        max(estimate) filter (where scenario = 's2') as qualification_improvement_s2
    from {{ ref('qualification_improvement') }}
    group by all
),

disparities as (
    select
        *,
        ci_low > 0 or ci_high < 0 as is_clear
    from {{ ref('group_disparities') }}
    where metric = 'score_increase'
    qualify row_number() over (
        partition by setting, responder
        order by is_clear desc nulls last, abs(estimate) desc, group_name asc
    ) = 1
)

select
    scores.*,
    qualification.qualification_improvement_s1,
    qualification.qualification_improvement_s2,
    disparities.group_name,
    disparities.reference_group,
    disparities.estimate as disparity,
    disparities.ci_low as disparity_ci_low,
    disparities.ci_high as disparity_ci_high,
    disparities.is_clear as is_clear_disparity
from scores
left join qualification using (setting, responder)
left join disparities using (setting, responder)
order by scores.setting, scores.responder
