{{ config(materialized='ephemeral') }}

with

states as (select * from {{ ref('int_trial_states') }})

-- The weight of each outcome at lower scores. A tie counts half.
select
    trial_number,
    score,
    sum(good) as good,
    sum(bad) as bad,
    sum(sum(good)) over upwards - sum(good) / 2 as good_below,
    sum(sum(bad)) over upwards - sum(bad) / 2 as bad_below
from states
group by trial_number, score
window upwards as (partition by trial_number order by score rows unbounded preceding)
