select
    *,
    score_after - score_before as score_increase,
    score_after - coalesce(score_if_true, score_after) as misreported_gain,
    qualification_after_s1 - qualification_before_s1 as qualification_improvement_s1,
    qualification_after_s2 - qualification_before_s2 as qualification_improvement_s2
from {{ ref('stg_scores') }}
