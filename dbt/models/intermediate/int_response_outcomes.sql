with

scores as (select * from {{ ref('stg_scores') }}),

agents as (select * from {{ source('tables', 'agents') }})

select
    scores.setting,
    scores.responder,
    scores.responder_kind,
    scores.agent_id,
    scores.repeat,
    agents.group_name,
    scores.score_before,
    scores.score_after,
    scores.score_after - scores.score_before as score_increase,
    scores.qualification_after_s1 - scores.qualification_before_s1 as qualification_improvement_s1,
    scores.qualification_after_s2 - scores.qualification_before_s2 as qualification_improvement_s2
from scores
inner join agents using (setting, agent_id)
