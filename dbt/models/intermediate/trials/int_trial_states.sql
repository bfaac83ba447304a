{{ config(materialized='ephemeral') }}

with

people as (select * from {{ ref('int_trial_rows') }})

{% set states = {
    'score_before': '1 - moved', 'score_after': 'moved * (1 - caught)', 'score_if_true': 'moved * caught'
} %}
{% for score, weight in states.items() %}
    {% set label = 'label_before' if loop.first else 'label_after' %}
    select
        trial_number,
        {{ person_of() }} as person,
        round({{ score }}, 7) as score,  -- so that all who move just past the threshold are tied
        {{ weight_of() }} * ({{ weight }}) * {{ label }} as good,
        {{ weight_of() }} * ({{ weight }}) * (1 - {{ label }}) as bad
    from people
    where {{ weight }} > 0
    {% if not loop.last %}union all{% endif %}
{% endfor %}
