{% set shares = {
    'declined_share': ('declined', 'size'),
    'only_reason_share': ('alone', 'size'),
    'get_round_share': ('round_it', 'declined'),
    'get_in_share': ('taken', 'declined'),
} %}

-- The formulas read best without their tables' names. -- noqa: disable=RF02
with

responders as (select * from {{ ref('int_population_responders') }}),

acceptances as (
    select
        setting,
        responder,
        record_number,
        {{ unless_caught('is_accepted_after::double', 'is_accepted_if_true::double') }} as acceptance
    from {{ source('internal', 'population_responses') }}
    where replicate = 0
),

people as not materialized (
    select
        setting,
        responder,
        rule,
        record_number,
        population.person_identity,
        population.sample_weight,
        declines.is_only_reason,
        responses.meets_rule,
        case when declines.is_only_reason is not null then acceptances.acceptance end as acceptance
    from {{ source('tables', 'rules') }}
    inner join responders using (setting)
    inner join {{ source('internal', 'population') }} as population using (setting)
    left join {{ source('internal', 'rule_declines') }} as declines using (setting, rule, record_number)
    left join {{ source('internal', 'rule_responses') }} as responses
        using (setting, responder, rule, record_number)
    left join acceptances using (setting, responder, record_number)
),

persons as (
    {{ by_person('people', ['setting', 'responder', 'rule'], {
        'size': '1',
        'declined': '(is_only_reason is not null)::integer',
        'alone': '(is_only_reason is true)::integer',
        'round_it': 'coalesce(meets_rule, 0)',
        'taken': 'coalesce(acceptance, 0)',
    }) }}
),

figures as (
    select
        setting,
        responder,
        rule,
        {% for name, (above, below) in shares.items() %}
            {{ ratio_of_sums(name, above, below) }},
            {{ trial_margin('nullif(' ~ name ~ '_variance, 0)') }} as {{ name }}_margin,
        {% endfor %}
        count(*) filter (where declined > 0) as people
    from persons
    group by setting, responder, rule
)

select
    setting,
    responders.data_origin,
    responder,
    responders.responder_kind,
    rule,
    rules.condition,
    {% for name in shares %}
        {{ steady('figures.' ~ name) }} as {{ name }},
        {{ bounded_interval(name, 'figures.' ~ name, name ~ '_margin') }},
    {% endfor %}
    figures.people as declined
from figures
inner join responders using (setting, responder)
inner join {{ source('tables', 'rules') }} as rules using (setting, rule)
order by all
