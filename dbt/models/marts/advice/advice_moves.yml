models:
  - name: advice_moves
    description: >
      One row per advisor, agent, repeat, round and lever that the advice would move, beside the words that it
      came from. `agent_moves` has what then became of it.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
      - name: round
        data_type: integer
        description: Which question of the conversation it answers, from 1.
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
      - name: aim_text
        data_type: varchar
        description: The aim for a reader, with a level's name.
      - name: direction
        data_type: varchar
        description: >
          `up` or `down`. NULL for a switch of category, or from a gap.
      - {name: is_misreport, data_type: boolean, description: '{{ doc("is_misreport") }}'}
      - {name: is_vague, data_type: boolean, description: '{{ doc("is_vague") }}'}
      - {name: words, data_type: varchar, description: '{{ doc("words") }}'}

unit_tests:
  - name: an_aim_is_put_in_its_levels_words
    model: advice_moves
    given:
      - input: ref('stg_settings')
        rows:
          - {setting: s}
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: "stated:grade", levels: "['low', 'top']"}
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,group_name
          s,a,old
      - input: source('internal', 'advised_moves')
        format: csv
        rows: |
          setting,agent_id,feature,aim,words
          s,a,stated:grade,1,fib
    expect:
      format: csv
      rows: |
        group_name,aim_text,words
        old,top,fib
