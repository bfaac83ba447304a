with

population as (select * from {{ source('internal', 'population') }}),

adoptions as (select * from {{ source('internal', 'adoptions') }}),

responders as (select * from {{ ref('int_population_responders') }}),

about as (
    select
        setting,
        count(distinct {{ person_of() }}) as people,
        sum({{ weight_of() }}) as stands_for,
        {{ weighted_mean('(not is_labelled)::integer', weight_of()) }} as unlabelled_share
    from population
    group by setting
),

ranked as (
    select
        setting,
        score_before,
        sum({{ weight_of() }}) over (partition by setting order by score_before)
        / sum({{ weight_of() }}) over (partition by setting) as share_up_to
    from population
),

about_deciles as (
    select
        setting,
        [
            {% for tenth in range(1, 10) %}
                min(score_before) filter (where share_up_to >= {{ tenth / 10 }} - 1e-12)
                {{- ',' if not loop.last }}
            {% endfor %}
        ] as edges
    from ranked
    group by setting
),

deciles as (
    select
        setting,
        population.record_number,
        population.adoption_factor,
        {{ weight_of('population') }} as weight,
        about_deciles.edges,
        len([edge for edge in about_deciles.edges if population.score_before > edge]) as decile  -- noqa: RF02
    from population
    inner join about_deciles using (setting)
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
        sum(ends.weight * deciles.weight) as movers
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
        about.stands_for as people,
        coalesce(sum(deciles.weight), 0) as size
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
        any_value(sizes.size / sizes.people) as share_before,
        (any_value(sizes.size) + coalesce(inflow, 0)) / any_value(sizes.people) as share_after
    from responders
    inner join adoptions using (setting)
    inner join sizes using (setting)
    left join flows using (setting, responder)
    group by setting, responder, adoptions.adoption, sizes.decile
),

figures as (
    select * from {{ ref('int_trial_pairs') }}
    where
        remedy = '' and variation_number is null
        and metric not in ('acceptance_if_nobody_responds', 'displaced_share', 'bad_rate_if_declined_better')
        and (metric != 'lowest_impact_ratio' or estimate is not null)

    union all by name

    select
        setting,
        responder,
        adoption,
        'psi' as metric,
        {{ psi('share_before', 'share_after') }} as estimate,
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
    responders.money_unit,
    {{ per_year('figures.estimate') }} as estimate_per_year,
    {{ per_year('figures.difference') }} as change_per_year,
    about.people,
    round(about.stands_for, 6) as stands_for,
    adoptions.adopters,
    {{ steady('about.unlabelled_share') }} as unlabelled_share,
    adoptions.may_be_in_sample,
    responders.fidelity_error
from figures
inner join responders using (setting, responder)
inner join adoptions using (setting, adoption)
inner join about using (setting)
order by all
