-- Python picks the responder, since remedies are tried against it. Here the views' own figures must agree.
{{ config(meta={'dagster': {'ref': {'name': 'verdicts'}}}) }}

select
    setting,
    verdicts.responder,
    verdicts.bad_rate,
    impact.responder as other_responder,
    impact.estimate
from {{ ref('verdicts') }} as verdicts
inner join {{ ref('impact') }} as impact using (setting, adoption)
where
    impact.metric = 'bad_rate' and impact.responder_kind != 'published'
    and impact.estimate > verdicts.bad_rate + 1e-8
