with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('tables', 'responders') }}),

advisors as (select * from {{ source('tables', 'advisors') }}),

calls as (select * from {{ source('tables', 'llm_calls') }}),

questions as (
    select * from calls
    where is_reading is not true
),

outcomes as (
    select
        advisors.setting,
        advisors.responder,
        {{ count_calls('questions.status') }},
        coalesce(sum(questions.unknown_keys), 0)::bigint as unknown_keys
    from advisors
    left join questions using (setting, responder)
    group by all
),

answers as (
    select
        setting,
        responder,
        count(distinct efforts) as distinct_answers
    from {{ of_responders(ref('int_effort_vectors'), 'has_calls') }}
    group by all
),

-- Agents with the same profile share one request, which was paid for once.
requests as (
    select distinct
        setting,
        responder,
        request_key,
        input_tokens,
        output_tokens,
        reasoning_tokens,
        cost_usd
    from calls
),

spending as (
    select
        setting,
        responder,
        sum(input_tokens)::bigint as input_tokens,
        sum(output_tokens)::bigint as output_tokens,
        sum(reasoning_tokens)::bigint as reasoning_tokens,
        {{ settled('sum(cost_usd)') }} as cost_usd
    from requests
    group by all
)

select
    advisors.setting,
    settings.data_origin,
    advisors.responder,
    responders.responder_kind,
    advisors.model,
    advisors.advisor_status,
    outcomes.asked,
    outcomes.valid,
    outcomes.invalid,
    outcomes.refused,
    outcomes.failed,
    outcomes.cut_off,
    outcomes.pending,
    outcomes.not_sent,
    outcomes.unknown_keys,
    coalesce(answers.distinct_answers, 0) as distinct_answers,
    spending.input_tokens,
    spending.output_tokens,
    spending.reasoning_tokens,
    spending.cost_usd
from advisors
inner join settings using (setting)
inner join responders using (setting, responder)
left join outcomes using (setting, responder)
left join answers using (setting, responder)
left join spending using (setting, responder)
order by advisors.setting, advisors.responder
