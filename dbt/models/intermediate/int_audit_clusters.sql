with

-- An input may be read from the group's own column, under any spelling of its name.
features as (
    select
        *,
        regexp_replace(lower(source_column), '[\s_.-]', '', 'g') as column_key
    from {{ source('tables', 'features') }}
),

other_features as (
    select
        setting,
        feature
    from features
    qualify not bool_or(role = 'group') over (partition by setting, column_key)
),

audited as (
    select distinct
        setting,
        responder,
        agent_id
    from {{ source('tables', 'audit_scores') }}
)

select
    audited.*,
    agents.sample_weight,
    coalesce(
        any_value(agents.person_identity), {{ vector_key('agent_values.feature', 'agent_values.value') }}
    ) as cluster_key
from audited
inner join {{ source('tables', 'agents') }} as agents using (setting, agent_id)
inner join {{ source('tables', 'agent_values') }} as agent_values using (setting, agent_id)
inner join other_features using (setting, feature)
group by all
