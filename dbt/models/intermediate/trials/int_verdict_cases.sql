with

adoptions as (select * from {{ source('internal', 'adoptions') }} where is_of_verdict),  -- noqa: LT14

responders as (select * from {{ source('internal', 'population_responders') }}),

cases as (
    select
        impact.*,
        responders.is_most_harmful and impact.metric = 'bad_rate' as is_main,
        {{ tenth_of('impact.baseline') }} as tenth
    from {{ ref('impact') }} as impact
    inner join adoptions using (setting, adoption)
    inner join responders using (setting, responder)
    where
        impact.responder_kind != 'published'
        and (
            impact.metric in ('bad_rate', 'bad_rate_if_none_causal')
            or (impact.metric = 'bad_rate_if_declined_worse' and impact.unlabelled_share > 0)
        )
)

select
    *,
    case
        when ci_low > 0 and not is_main then 'harm_under_assumptions'
        else {{ finding('ci_low', 'ci_high', 'tenth') }}
    end as verdict,
    -- An interval narrows with the root of the people, until it lies above 0 or under the tenth.
    case
        when verdict = 'cannot_tell'
            then ceil(people * ((ci_high - change) / nullif(greatest(change, tenth - change), 0)) ** 2)
    end as people_needed
from cases
