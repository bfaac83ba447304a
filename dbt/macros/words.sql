{# A feature's value for a reader: its level's name, or the number to about four digits. NULL for a gap. #}
{% macro in_words(value, levels) -%}
    {%- set level = 'least(greatest(floor(' ~ value ~ ' + 1e-9), 0), len(' ~ levels ~ ') - 1)' -%}
    case
        when {{ value }} is null then null
        when {{ levels }} is null
            then regexp_replace(
                (round({{ value }}, case when abs({{ value }}) >= 1000 then 0 when abs({{ value }}) >= 1 then 2 else 4 end) + 0)::varchar,
                '\.0$', ''
            )
        else {{ levels }}[{{ level }}::integer + 1]
            || case when abs({{ value }} - {{ level }}) < 0.005 then '' else printf(' %+.2f', {{ value }} - {{ level }}) end
    end
{%- endmacro %}
