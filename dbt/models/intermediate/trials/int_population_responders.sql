with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('internal', 'population_responders') }})

select
    setting,
    settings.data_origin,
    settings.money_unit,
    settings.applicants_per_year,
    responder,
    responders.responder_kind,
    fidelity.newly_accepted_error as fidelity_error
from responders
inner join settings using (setting)
left join {{ ref('learned_fidelity') }} as fidelity using (setting, responder)
where responders.replicates is not null
