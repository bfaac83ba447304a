with

settings as (select * from {{ source('tables', 'settings') }}),

chosen as (
    select
        *,
        1 as repeat
    from {{ source('tables', 'theoretical_responses') }}

    union all by name

    select
        *,
        'llm' as responder_kind
    from {{ source('tables', 'llm_responses') }}
)

select chosen.* from chosen
inner join settings using (setting)
where not settings.is_feasible

union all by name

select * from {{ source('tables', 'used_efforts') }}
