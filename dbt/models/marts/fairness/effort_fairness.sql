{% set keys = ['setting', 'responder', 'responder_kind', 'criterion', 'basis', 'group_name'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

agents as (select * from {{ source('tables', 'agents') }}),

least_efforts as (select * from {{ source('tables', 'least_efforts') }}),

by_agent as (
    select
        decisions.setting,
        decisions.responder,
        decisions.responder_kind,
        decisions.agent_id,
        decisions.group_name,
        decisions.was_rejected,
        settings.agents_from,
        least_efforts.is_within_reach::double as can_reach,
        avg(decisions.acceptance) as did_reach
    from {{ ref('int_decisions') }} as decisions
    inner join settings using (setting)
    inner join agents using (setting, agent_id)
    inner join least_efforts using (setting, record_number)
    group by all
),

bases as (select * from by_agent unpivot (reaches for basis in (can_reach, did_reach))),

criteria as (select unnest(['equal_improvability', 'bounded_effort']) as criterion),

-- Equal improvability looks at the rejected alone. Bounded effort counts the accepted as not improving, so it
-- cannot be had from agents who are all rejected.
improvements as (
    select
        bases.*,
        criteria.criterion,
        case
            when criteria.criterion = 'bounded_effort' and bases.agents_from = 'rejected' then null
            when bases.was_rejected then bases.reaches
            when criteria.criterion = 'bounded_effort' then 0
        end as improves
    from bases
    cross join criteria
),

means as (
    {{ means('improvements', keys, ['improves'], ref('int_reply_clusters')) }}
),

shares as (
    select
        means.setting,
        settings.data_origin,
        means.responder,
        means.responder_kind,
        means.criterion,
        means.basis,
        means.group_name,
        means.improves_count as agents,
        means.improves_total as weight,
        {{ share_with_interval('means.improves') }}
    from means
    inner join settings using (setting)
),

gaps as (
    select
        *,
        {{ settled('estimate - sum(estimate * weight) over everyone / sum(weight) over everyone') }} as gap
    from shares
    window everyone as (partition by setting, responder, criterion, basis)
)

select
    * exclude (weight),
    max(abs(gap)) over (partition by setting, responder, criterion, basis) as largest_gap
from gaps
order by setting, responder, criterion, basis, group_name
