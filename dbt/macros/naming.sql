{# A view that names its catalog breaks when the file is published, renamed or attached. #}

{% macro ref(name) %}
    {{ return(builtins.ref(name).include(database=false)) }}
{% endmacro %}

{% macro source(source_name, table_name) %}
    {{ return(builtins.source(source_name, table_name).include(database=false)) }}
{% endmacro %}

{% macro generate_schema_name(custom_schema_name, node) %}
    {{ return(custom_schema_name or target.schema) }}
{% endmacro %}
