{% set figures = ['size', 'taken', 'inferred', 'bad', 'lost', 'kept'] %}
{% set products = [
    ('size', 'size'), ('taken', 'size'), ('taken', 'taken'), ('bad', 'taken'), ('bad', 'bad'),
    ('lost', 'size'), ('lost', 'lost'), ('kept', 'size'), ('kept', 'kept'),
] %}

-- A person's figure is where they stand, plus the adoption times what their move would change. So people are
-- summed once, and every adoption follows from those sums.
-- The formulas read best without their tables' names. -- noqa: disable=RF01,RF02,RF03
with

unmoved as not materialized (
    select
        population.*,
        cutoff_number,
        (not is_labelled)::integer as is_inferred,
        (cutoff_number <= cutoffs_met)::integer as own_taken,
        own_taken * (1 - label_before) as own_bad,
        own_bad * loss_if_bad as own_lost,
        own_taken * label_before * gain_if_good - own_lost as own_kept
    from {{ source('internal', 'population') }} as population
    inner join {{ source('internal', 'cutoff_decisions') }} using (setting, record_number)
    inner join {{ source('internal', 'cutoffs') }} using (setting)
),

moved as not materialized (
    select
        unmoved.*,
        responder,
        acceptance as new_taken,
        acceptance * (1 - label_after) as new_bad,
        new_bad * responses.loss_if_bad as new_lost,
        acceptance * label_after * responses.gain_if_good - new_lost as new_kept
    from {{ source('internal', 'cutoff_responses') }} as responses
    inner join unmoved using (setting, cutoff_number, record_number)
),

standing as not materialized (
    {{ by_person('unmoved', ['setting', 'cutoff_number', 'group_name', 'adoption_factor'], {
        'size': '1',
        'taken': 'own_taken',
        'inferred': 'own_taken * is_inferred',
        'bad': 'own_bad',
        'lost': 'own_lost',
        'kept': 'own_kept',
    }) }}
),

changes as (
    {{ by_person('moved', ['setting', 'responder', 'cutoff_number', 'group_name'], {
        'more_size': '0',
        'more_taken': 'new_taken - own_taken',
        'more_inferred': '(new_taken - own_taken) * is_inferred',
        'more_bad': 'new_bad - own_bad',
        'more_lost': 'new_lost - own_lost',
        'more_kept': 'new_kept - own_kept',
    }) }}
),

sums_standing as (
    select
        setting,
        cutoff_number,
        group_name,
        adoption_factor,
        {% for it in figures %}
            sum({{ it }}) as {{ it }}_0,
        {% endfor %}
        {% for x, y in products %}
            sum({{ x }} * {{ y }}) as {{ x }}_{{ y }}_0,
        {% endfor %}
        count(*) as people
    from standing
    group by all
),

sums_of_changes as (
    select
        setting,
        cutoff_number,
        group_name,
        {% for it in figures %}
            sum(more_{{ it }}) as {{ it }}_1,
        {% endfor %}
        {% for x, y in products %}
            sum({{ x }} * more_{{ y }} + more_{{ x }} * {{ y }}) as {{ x }}_{{ y }}_1,
            sum(more_{{ x }} * more_{{ y }}) as {{ x }}_{{ y }}_2,
        {% endfor %}
        responder
    from changes
    inner join standing using (setting, cutoff_number, group_name, person)
    group by all
),

adoptions as (
    select
        setting,
        adoption
    from {{ source('internal', 'adoptions') }}
    union
    select
        setting,
        unnest(range(11)) / 10 as adoption
    from {{ source('internal', 'adoptions') }}
)

select
    setting,
    responder,
    adoption,
    cutoff_number,
    group_name,
    least(adoption * adoption_factor, 1) as share,
    {% for it in figures %}
        {{ it }}_0 + share * coalesce({{ it }}_1, 0) as {{ it }},
    {% endfor %}
    {% for x, y in products %}
        {% set it = x ~ '_' ~ y %}
        {{ it }}_0 + coalesce(share * {{ it }}_1 + share ** 2 * {{ it }}_2, 0) as {{ it }},
    {% endfor %}
    people
from sums_standing
inner join {{ source('internal', 'cutoff_responders') }} using (setting)
inner join adoptions using (setting)
left join sums_of_changes using (setting, responder, cutoff_number, group_name)
