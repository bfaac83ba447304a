models:
  - name: agent_moves
    description: >
      One row per response and lever: where the move takes the agent, in the feature's own units
      and words. The fitted policy sees no value above a cap, so there a higher aim ends at the cap.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
      - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - name: value_before
        data_type: double
        description: >
          The agent's own value, or NULL for a gap. For text, its place in `levels`. For a misreport, the true
          value after any real move.
      - name: value_after
        data_type: double
        description: The value after the move.
      - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
      - name: text_before
        data_type: varchar
        description: The first as a level's name, or a rounded number.
      - name: text_after
        data_type: varchar
        description: The second likewise. Under a linear policy it may be between levels, as `fair +0.40`.

unit_tests:
  - name: a_move_shows_in_units_and_words
    model: agent_moves
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting
          s
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt, is_categorical: false}
          - {setting: s, feature: job, is_categorical: true, levels: "['farm', 'office', 'sales']"}
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,agent_id,feature,value_before,value_after
          s,a,debt,0.8,0.30000001
          s,b,debt,5000.4,5000.4
          s,a,job,0,2
          s,b,job,1,1.4
    expect:
      format: csv
      rows: |
        agent_id,feature,text_before,text_after
        a,debt,0.8,0.3
        b,debt,5000,5000
        a,job,farm,sales
        b,job,office,office +0.40
