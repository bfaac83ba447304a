{# A condition that is NULL fails too, so a missing figure cannot pass. #}
{% test holds(model, condition) %}
select *
from {{ model }}
where ({{ condition }}) is not true
{% endtest %}
