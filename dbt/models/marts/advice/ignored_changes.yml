models:
  - name: ignored_changes
    description: >
      One row per advisor that gives aims or free text: how many agents it told to change their group or a fixed input.
      Those changes are ignored, and the rest of the advice counts.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: inputs
        data_type: "varchar[]"
        description: What it would have changed.
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The share of the validly answered agents who were told so.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% Wilson interval.
      - name: ci_high
        data_type: double
        description: The upper end of the 95% Wilson interval.

unit_tests:
  - name: an_agent_counts_once_however_much_is_ignored
    model: ignored_changes
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting
          s
      - input: source('tables', 'responders')
        rows:
          - {setting: s, responder: r}
      - input: source('tables', 'llm_calls')
        rows:
          - {setting: s, responder: r, agent_id: a, ignored_changes: "['race', 'sex']"}
          - {setting: s, responder: r, agent_id: b, ignored_changes: "[]"}
          - {setting: s, responder: r, agent_id: invalid}
    expect:
      format: csv
      rows: |
        responder,agents,estimate
        r,2,0.5
