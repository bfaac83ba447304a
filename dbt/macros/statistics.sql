{#
    The quantile of Student's t that bounds an interval of this level, for any degrees of freedom from 1.
    DuckDB has none. Its logarithm is smooth in 1/df, and these polynomials, least-squares fits to
    scipy's values on Chebyshev nodes, give it with a relative error under 2e-9.
#}
{% macro t_quantile(degrees, level=95) -%}
    {%- set coefficients = {
        90: [
            0.49765139971378203, 0.9263858453546806, 0.4343284438703497, 0.06270068239142983,
            -0.1044426140905062, -0.005029226415513614, 0.2561178611237625, -0.8865501292635756,
            1.794808440317563, -2.4116274039339656, 2.259085164318425, -1.4777828480967221,
            0.6478070219739632, -0.17144431160327586, 0.02072170905261463,
        ],
        95: [
            0.6729260979400029, 1.210364653715889, 0.7075898093492669, 0.15191491857305084,
            -0.2283780027626671, -0.12949470508130623, 0.4975995002062097, -1.2133006104857258,
            2.4717524873340935, -3.4444278326360984, 3.210112818508982, -2.001349906188631,
            0.8089261931514656, -0.1927752841605665, 0.020630298576500325,
        ],
        99: [
            0.9461715406699072, 1.9087246712642107, 1.6082211045066965, 0.4869493717665787,
            -1.0357770884691018, -0.8887729117440943, 1.2226775625487973, 2.2836514378705384,
            -2.6277555625760343, -7.1482985197434985, 19.89894339367312, -22.322880062062282,
            13.790445088646482, -4.637284898475993, 0.6684901027687622,
        ],
    }[level] -%}
    exp(list_dot_product(
        [{{ coefficients | join('e0, ') }}e0],
        [pow(coalesce({{ degrees }}, 1), -power) for power in range({{ coefficients | length }})]
    ))
{%- endmacro %}

{# A parallel sum differs in its last bits from one query to the next. Rounding those away makes it repeat. #}
{% macro settled(figure) -%}
    round({{ figure }}, 12) + 0
{%- endmacro %}

{# The bin, from 0, of a value that is measured in bin widths. The outer bins take what lies beyond them. #}
{% macro bin_of(place, bins) -%}
    least(greatest(floor({{ place }} + 1e-9), 0), {{ bins }} - 1)::bigint
{%- endmacro %}

{# An aggregate that is equal for vectors that agree to 6 decimals. A list would not fit in memory. #}
{% macro vector_key(name, value) -%}
    bit_xor(hash(hash({{ name }}, round({{ value }}, 6) + 0)))
{%- endmacro %}
