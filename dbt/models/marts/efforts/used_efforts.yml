models:
  - name: used_efforts
    description: One row per response and feature, with the effort that could be used, where moves are feasible.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
      - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}

unit_tests:
  - name: only_feasible_settings_have_used_efforts
    model: used_efforts
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,is_feasible
          bounded,true
          free,false
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,effort
          bounded,0.5
          free,2
    expect:
      format: csv
      rows: |
        setting,effort
        bounded,0.5
