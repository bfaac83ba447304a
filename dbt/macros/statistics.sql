{#
    The 97.5% quantile of Student's t, for any degrees of freedom from 1, whole or not.
    DuckDB has none. Its logarithm is smooth in 1/df, and this polynomial, a least-squares fit to
    scipy's values on Chebyshev nodes, gives it with a relative error under 1e-9.
#}
{% macro t_quantile(degrees) -%}
    {%- set coefficients = [
        0.6729260979400029, 1.210364653715889, 0.7075898093492669, 0.15191491857305084,
        -0.2283780027626671, -0.12949470508130623, 0.4975995002062097, -1.2133006104857258,
        2.4717524873340935, -3.4444278326360984, 3.210112818508982, -2.001349906188631,
        0.8089261931514656, -0.1927752841605665, 0.020630298576500325,
    ] -%}
    exp(
        {%- for coefficient in coefficients %}
            {{ "+ " if not loop.first }}{{ coefficient }}e0 * pow({{ degrees }}, -{{ loop.index0 }})
        {%- endfor %}
    )
{%- endmacro %}

{# Half the width of a mean's 95% interval. NULL for fewer than two values. #}
{% macro margin_of_mean(deviation, count) -%}
    {{ t_quantile("nullif(" ~ count ~ " - 1, 0)") }} * {{ deviation }} / sqrt({{ count }})
{%- endmacro %}

{# A parallel sum differs in its last bits from one query to the next. Rounding those away makes it repeat. #}
{% macro settled(figure) -%}
    round({{ figure }}, 12) + 0
{%- endmacro %}
