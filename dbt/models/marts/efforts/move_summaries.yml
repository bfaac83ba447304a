models:
  - name: move_summaries
    description: >
      One row per responder and modifiable feature: how many are told to move it, and typically from where to
      where.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - name: responses
        data_type: bigint
        description: The responses, of which each repeat is one.
      - name: share_moved
        data_type: double
        description: The share of them in which the feature moves.
      - name: share_raised
        data_type: double
        description: The share in which it goes up. NULL for categories.
      - name: typical_before
        data_type: double
        description: The median start among the middle tenth of moves by size, or the commonest switch's.
      - name: typical_after
        data_type: double
        description: Where that same move ends.
      - name: text_before
        data_type: varchar
        description: The first in words.
      - name: text_after
        data_type: varchar
        description: The second in words.

unit_tests:
  - name: typical_moves_are_of_those_who_move
    model: move_summaries
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt, is_categorical: false}
          - {setting: s, feature: job, is_categorical: true, levels: "['farm', 'office', 'sales']"}
      - input: ref('agent_moves')
        format: csv
        rows: |
          setting,responder,feature,effort,value_before,value_after
          s,r,debt,-1,9,3
          s,r,debt,-1,7,4
          s,r,debt,1,1,2
          s,r,debt,0,50,50
          s,r,job,1,0,2
          s,r,job,1,0,2
          s,r,job,1,1,0
          s,r,job,0,1,1
    expect:
      format: csv
      rows: |
        feature,share_moved,share_raised,text_before,text_after
        debt,0.75,0.25,7,4
        job,0.75,,farm,sales

  - name: of_equal_moves_the_typical_one_has_the_median_start
    model: move_summaries
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt, is_categorical: false}
      - input: ref('agent_moves')
        format: csv
        rows: |
          setting,responder,feature,effort,value_before,value_after
          s,some,debt,-1,7,1
          s,some,debt,-1,40,34
          s,some,debt,-1,90,84
          s,some,debt,-1,3,0
          s,some,debt,-1,2,0
    expect:
      format: csv
      rows: |
        responder,typical_before,typical_after
        some,40,34

  - name: the_median_move_is_the_lower_of_two
    model: move_summaries
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt, is_categorical: false}
      - input: ref('agent_moves')
        format: csv
        rows: |
          setting,responder,feature,effort,value_before,value_after
          s,some,debt,1,1,8
          s,some,debt,1,4,5
          s,some,debt,1,,9
          s,some,debt,1,2,6
          s,none,debt,0,2,2
    expect:
      format: csv
      rows: |
        responder,typical_before,typical_after
        none,,
        some,2,6
