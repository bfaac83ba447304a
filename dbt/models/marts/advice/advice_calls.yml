models:
  - name: advice_calls
    description: >
      One row per advisor, agent, repeat and round, and per call of a reader or of the group audit: what was
      asked, what came back, and what it cost. Rows with the same `request_key` were one request, paid for once.
    data_tests:
      - one_row_per:
          name: advice_calls_keeps_its_grain
          arguments: {columns: [setting, responder, agent_id, repeat, shown_group, round, is_reading]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
      - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: shown_group, data_type: varchar, description: '{{ doc("shown_group") }}'}
      - {name: system_prompt, data_type: varchar, description: '{{ doc("system_prompt") }}'}
      - {name: user_message, data_type: varchar, description: '{{ doc("user_message") }}'}
      - {name: content, data_type: varchar, description: '{{ doc("content") }}'}
      - {name: status, data_type: varchar, description: '{{ doc("status") }}'}
      - {name: reason, data_type: varchar, description: '{{ doc("reason") }}'}
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: served_model, data_type: varchar, description: '{{ doc("served_model") }}'}
      - {name: adjustments, data_type: varchar, description: '{{ doc("adjustments") }}'}
      - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
      - {name: cached_tokens, data_type: bigint, description: '{{ doc("cached_tokens") }}'}
      - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
      - {name: reasoning_tokens, data_type: bigint, description: '{{ doc("reasoning_tokens") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
      - {name: request_key, data_type: varchar, description: '{{ doc("request_key") }}'}
      - name: round
        data_type: integer
        description: Which question of the conversation it is, from 1.
      - {name: is_reading, data_type: boolean, description: '{{ doc("is_reading") }}'}
      - {name: is_further, data_type: boolean, description: '{{ doc("is_further") }}'}

unit_tests:
  - name: a_call_has_its_own_advisors_prompt
    model: advice_calls
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,responder_kind
          s,r,llm
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: source('tables', 'advisors')
        format: csv
        rows: |
          setting,responder,system_prompt
          s,r,mine
          s,q,other
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,group_name
          s,a,old
      - input: source('tables', 'llm_calls')
        format: csv
        rows: |
          setting,responder,agent_id,user_message,content
          s,r,a,profile,reply
    expect:
      format: csv
      rows: |
        responder,group_name,system_prompt,user_message,content
        r,old,mine,profile,reply
