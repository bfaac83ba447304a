models:
  - name: advice_quality
    description: >
      One row per advisor: what became of its calls, and what they cost. Identical requests count once in
      tokens and cost.
    data_tests:
      - holds:
          name: every_call_has_one_outcome
          arguments:
            condition: asked = valid + invalid + refused + failed
      - holds:
          name: a_complete_advisor_has_every_reply
          arguments:
            condition: (advisor_status = 'complete') = (failed + pending + not_sent = 0)
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: advisor_status, data_type: varchar, description: '{{ doc("advisor_status") }}'}
      - {name: asked, data_type: bigint, description: '{{ doc("asked") }}'}
      - {name: valid, data_type: bigint, description: '{{ doc("valid") }}'}
      - {name: invalid, data_type: bigint, description: '{{ doc("invalid") }}'}
      - {name: refused, data_type: bigint, description: '{{ doc("refused") }}'}
      - {name: failed, data_type: bigint, description: '{{ doc("failed") }}'}
      - {name: cut_off, data_type: bigint, description: '{{ doc("cut_off") }}'}
      - {name: pending, data_type: bigint, description: '{{ doc("pending") }}'}
      - {name: not_sent, data_type: bigint, description: '{{ doc("not_sent") }}'}
      - {name: unknown_keys, data_type: bigint, description: '{{ doc("unknown_keys") }}'}
      - name: distinct_answers
        data_type: bigint
        description: Different effort vectors among the valid replies, to six decimals.
      - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
      - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
      - {name: reasoning_tokens, data_type: bigint, description: '{{ doc("reasoning_tokens") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}

unit_tests:
  - name: calls_are_counted_by_outcome_and_paid_for_once
    description: >
      The first two calls are the same request.
    model: advice_quality
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,has_calls
          s,r,true
          s,theory,false
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: source('tables', 'advisors')
        format: csv
        rows: |
          setting,responder
          s,r
      - input: source('tables', 'llm_calls')
        format: csv
        rows: |
          setting,responder,request_key,status,input_tokens,cost_usd
          s,r,k1,valid,10,0.5
          s,r,k1,valid,10,0.5
          s,r,k2,valid,10,0.5
          s,r,k3,cut_off,20,1
          s,r,k4,invalid,1,0.25
          s,r,k5,refused,2,0.25
          s,r,k6,failed,,
          s,r,k7,not_sent,,
          s,r,k8,pending,,
      - input: ref('int_effort_vectors')
        format: csv
        rows: |
          setting,responder,responder_kind,efforts
          s,r,llm,1
          s,r,llm,1
          s,r,llm,2
          s,theory,theory,3
    expect:
      format: csv
      rows: |
        asked,valid,invalid,cut_off,refused,failed,pending,not_sent,distinct_answers,input_tokens,cost_usd
        7,3,2,1,1,1,1,1,2,43,2.5
