{{ config(materialized='ephemeral') }}

with

people as (select * from {{ ref('int_trial_people') }})

select
    trial_number,
    record_number,
    score_before as score,
    (1 - moved) * label_before as good,
    (1 - moved) * (1 - label_before) as bad
from people
where moved < 1
union all
select
    trial_number,
    record_number,
    score_after as score,
    moved * label_after as good,
    moved * (1 - label_after) as bad
from people
where moved > 0
