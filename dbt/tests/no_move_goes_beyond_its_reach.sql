{{ config(meta={'dagster': {'ref': {'name': 'population_moves'}}}) }}

{% for relation in [source('internal', 'moves'), ref('population_moves')] %}
    select
        setting,
        moves.responder,
        feature,
        moves.effort
    from {{ relation }} as moves
    inner join {{ ref('stg_features') }} as features using (setting, feature)
    where features.reach is not null and abs(moves.effort) > 1 + 1e-9
    {% if not loop.last %}union all{% endif %}
{% endfor %}
