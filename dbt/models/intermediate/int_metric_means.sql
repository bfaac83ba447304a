{{ config(materialized='table') }}

{{ means_beside_theory(ref('int_agent_metrics'), 'metric', 'value') }}
