with

population as (select * from {{ source('internal', 'population') }}),

adoptions as (select * from {{ source('internal', 'adoptions') }}),

responders as (select * from {{ ref('int_population_responders') }}),

about as (
    select
        setting,
        count(*) as people,
        avg((not is_labelled)::integer) as unlabelled_share,
        quantile_cont(score_before, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) as edges
    from population
    group by setting
),

deciles as (
    select
        setting,
        population.record_number,
        population.adoption_factor,
        about.edges,
        len([edge for edge in about.edges if population.score_before > edge]) as decile  -- noqa: RF02
    from population
    inner join about using (setting)
),

-- Whoever is caught misreporting ends at the score of their true values.
ends as (
    select
        setting,
        responder,
        record_number,
        unnest([score_after, score_if_true]) as score,
        unnest([1 - coalesce(caught_share, 0), coalesce(caught_share, 0)]) as weight
    from {{ source('internal', 'population_responses') }}
    where replicate = 0
),

flows as (
    select
        setting,
        ends.responder,
        deciles.adoption_factor,
        deciles.decile as origin,
        len([edge for edge in deciles.edges if ends.score > edge]) as destination,  -- noqa: RF02
        sum(ends.weight) as movers
    from ends
    inner join deciles using (setting, record_number)
    where ends.weight > 0
    group by all
),

-- With ties a decile can be empty before the move.
sizes as (
    select
        about.setting,
        tenths.decile,
        about.people,
        count(deciles.record_number) as size
    from about
    cross join range(10) as tenths (decile)
    left join deciles using (setting, decile)
    group by all
),

shares as (
    select
        setting,
        responder,
        adoptions.adoption,
        sizes.decile,
        sum(
            least(adoptions.adoption * coalesce(flows.adoption_factor, 0), 1) * flows.movers
            * ((flows.destination = sizes.decile)::integer - (flows.origin = sizes.decile)::integer)
        ) as inflow,
        greatest(any_value(sizes.size / sizes.people), 0.0001) as share_before,
        greatest((any_value(sizes.size) + coalesce(inflow, 0)) / any_value(sizes.people), 0.0001)
            as share_after
    from responders
    inner join adoptions using (setting)
    inner join sizes using (setting)
    left join flows using (setting, responder)
    group by setting, responder, adoptions.adoption, sizes.decile
),

figures as (
    select * from {{ ref('int_trial_pairs') }}
    where
        remedy = '' and metric not in ('acceptance_if_nobody_responds', 'displaced_share')
        and (metric != 'lowest_impact_ratio' or estimate is not null)

    union all by name

    select
        setting,
        responder,
        adoption,
        'psi' as metric,
        {{ steady('sum((share_after - share_before) * ln(share_after / share_before))') }} as estimate,
        0 as other_estimate,
        estimate as difference
    from shares
    group by all
)

select
    setting,
    responders.data_origin,
    responder,
    responders.responder_kind,
    adoption,
    figures.metric,
    figures.estimate,
    figures.other_estimate as baseline,
    figures.difference as change,
    figures.ci_low,
    figures.ci_high,
    figures.estimate_ci_low,
    figures.estimate_ci_high,
    about.people,
    adoptions.adopters,
    {{ steady('about.unlabelled_share') }} as unlabelled_share,
    adoptions.may_be_in_sample,
    responders.fidelity_error
from figures
inner join responders using (setting, responder)
inner join adoptions using (setting, adoption)
inner join about using (setting)
order by all
