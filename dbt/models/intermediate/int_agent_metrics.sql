{% set metrics = ['score_increase', 'qualification_improvement_s1', 'qualification_improvement_s2'] %}

{% for metric in metrics %}
    {{ by_agent({'value': metric}, "'" ~ metric ~ "' as metric,") }}
    {% if not loop.last %}union all{% endif %}
{% endfor %}
