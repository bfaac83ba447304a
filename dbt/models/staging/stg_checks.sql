{% set tables = {
    'dataset': 'dataset_checks',
    'policy': 'policy_checks',
    'agents': 'agent_checks',
    'advisor': 'advisor_checks',
    'impact': 'impact_checks',
    'remedies': 'remedy_checks',
    'periods': 'period_checks',
    'signals': 'signal_checks',
    'views': 'view_checks',
} %}

{% for subject, table in tables.items() %}
    select
        '{{ subject }}' as subject,
        *
    from {{ source('tables', table) }}
    {% if not loop.last %}union all by name{% endif %}
{% endfor %}
