{{ config(materialized='ephemeral') }}

-- DuckDB computes a view anew wherever it is read, and a CTE only once.
select * from {{ ref('int_trial_people') }}
