{% set amounts = {'exposure': 'exposed', 'loss': 'lost', 'profit': 'earned'} %}

-- The formulas read best without their tables' names. -- noqa: disable=RF02
with

population as (select * from {{ source('internal', 'population') }}),

features as (select * from {{ source('tables', 'features') }} where is_causal is not null),  -- noqa: LT14

-- Everyone has a row for each lever, which says what they would add to the accepted by moving it alone.
tries as not materialized (
    select
        setting,
        feature,
        record_number,
        population.person_identity,
        population.sample_weight,
        (not population.is_accepted)::integer as is_rejected,
        case when moves.label_after is null then 0 else 1 - coalesce(moves.caught_share, 0) end as gets_in,
        coalesce(moves.label_after, 0) as label_after,
        {% for amount in ['exposure', 'loss_if_bad', 'gain_if_good'] %}
            coalesce(moves.{{ amount }}, population.{{ amount }}) as {{ amount }},
        {% endfor %}
        population.label_before
    from population
    inner join features using (setting)
    left join {{ source('internal', 'single_moves') }} as moves using (setting, feature, record_number)
),

persons as (
    {{ by_person('tries', ['setting', 'feature'], {
        'thousandths': '0.001',
        'declined': 'is_rejected',
        'taken': 'gets_in',
        'bad': 'gets_in * (1 - label_after)',
        'bad_before': 'gets_in * (1 - label_before)',
        'exposed': 'gets_in * exposure',
        'lost': 'gets_in * (1 - label_after) * loss_if_bad',
        'earned': 'gets_in * (label_after * gain_if_good - (1 - label_after) * loss_if_bad)',
    }) }}
),

of_everyone as (
    select
        {% for amount, figure in amounts.items() %}
            {{ ratio_of_sums(amount, figure, 'thousandths') }},
        {% endfor %}
        setting,
        feature
    from persons
    group by all
),

of_rejected as (
    select
        setting,
        feature,
        count(*) as rejected,
        {{ ratio_of_sums('admitted_mean', 'taken', 'declined') }},
        -- So many independent people would give a share as wide an interval.
        least(
            sum(declined) ** 2 / sum(declined ** 2),
            admitted_mean * (1 - admitted_mean) / nullif(admitted_mean_variance, 0) + 1
        ) as admitted_worth
    from persons
    where declined > 0
    group by setting, feature
),

entrants as (
    select
        setting,
        feature,
        {{ person_of() }} as person,
        max(gets_in) as gets_in
    from tries
    where gets_in > 0
    group by all
),

head_counts as (
    select
        setting,
        feature,
        sum(gets_in) as admitted
    from entrants
    group by all
),

of_admitted as (
    select
        setting,
        feature,
        sum(taken) ** 2 / sum(taken ** 2) as worth,
        {{ ratio_of_sums('bad_share', 'bad', 'taken') }},
        {{ t_quantile('greatest(worth - 1, 1)') }}
        * sqrt(case when bad_share_variance > 1e-15 then bad_share_variance end) as bad_share_margin,
        sum(bad_before) / sum(taken) as bad_share_before
    from persons
    where taken > 0
    group by setting, feature
),

moves as (
    select
        single_moves.*,
        features.is_categorical,
        {{ weight_of('population') }} as weight
    from {{ source('internal', 'single_moves') }} as single_moves
    inner join population using (setting, record_number)
    inner join features using (setting, feature)
),

typical as (
    {{ typical_move('moves', ['setting', 'feature']) }}
),

-- The median lies within `outer_share` of either end, by the normal approximation to the binomial.
ranked as (
    select
        setting,
        feature,
        value_after - value_before as distance,
        floor(worth / 2 - 0.98 * sqrt(worth)) / worth - 1e-9 as outer_share,
        weight / sum(weight) over alike as share,
        sum(weight) over (alike order by distance rows unbounded preceding) / sum(weight) over alike
            as share_up_to
    from moves
    inner join of_admitted using (setting, feature)
    where not is_categorical
    window alike as (partition by setting, feature)
),

medians as (
    select
        setting,
        feature,
        outer_share,
        min(distance) filter (where share_up_to >= 0.5 - 1e-12) as median_move,
        min(distance) filter (where share_up_to >= outer_share) as low,
        max(distance) filter (where 1 - share_up_to + share >= outer_share) as high
    from ranked
    group by all
),

spots as (
    select
        *,
        {{ share_with_interval('admitted') }}
    from features
    inner join of_everyone using (setting, feature)
    left join of_rejected using (setting, feature)
    left join head_counts using (setting, feature)
    left join of_admitted using (setting, feature)
    left join medians using (setting, feature)
    left join typical using (setting, feature)
)

select
    setting,
    settings.data_origin,
    feature,
    is_causal,
    coalesce(rejected, 0) as rejected,
    coalesce(admitted, 0)::bigint as admitted,
    estimate as share_admitted,
    ci_low as share_admitted_ci_low,
    ci_high as share_admitted_ci_high,
    median_move,
    case when outer_share > 0 then low end as median_move_ci_low,
    case when outer_share > 0 then high end as median_move_ci_high,
    typical_before,
    typical_after,
    {{ in_words('typical_before', 'levels') }} as text_before,
    {{ in_words('typical_after', 'levels') }} as text_after,
    {{ settled('bad_share') }} as bad_rate,
    {{ bounded_interval('bad_rate', 'bad_share', 'bad_share_margin') }},
    {{ settled('bad_share_before') }} as bad_rate_if_none_causal,
    {% for amount in amounts %}
        round(spots.{{ amount }}, 4) + 0 as {{ amount }},
        round(spots.{{ amount }} - {{ trial_margin(amount ~ '_variance') }}, 4) + 0 as {{ amount }}_ci_low,
        round(spots.{{ amount }} + {{ trial_margin(amount ~ '_variance') }}, 4) + 0 as {{ amount }}_ci_high,
    {% endfor %}
    settings.money_unit
from spots
inner join {{ ref('stg_settings') }} as settings using (setting)
order by setting asc, share_admitted desc, feature asc
