models:
  - name: impact_moves
    description: >
      One row per responder and feature that it moves: the possible moves that `impact` rests on, among the
      people of the population who would adopt it.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: people, data_type: bigint, description: Those who would adopt the responder.}
      - {name: movers, data_type: bigint, description: Those of them who then move this feature.}
      - {name: share_moved, data_type: double, description: The movers' share of the people.}
      - {name: effort_cost, data_type: double, description: The mean cost of their effort on this feature.}
      - name: typical_before
        data_type: double
        description: Where a typical move starts, as in `move_summaries`.
      - {name: typical_after, data_type: double, description: Where that same move ends.}
      - {name: text_before, data_type: varchar, description: The first in words.}
      - {name: text_after, data_type: varchar, description: The second in words.}

unit_tests:
  - name: the_typical_move_is_one_that_somebody_makes
    model: impact_moves
    given:
      - input: source('internal', 'population')
        format: csv
        rows: |
          setting,record_number
          s,1
          s,2
          s,3
          s,4
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt, is_categorical: false}
      - input: ref('int_population_responders')
        rows:
          - {setting: s, responder: r}
      - input: source('internal', 'population_responses')
        format: csv
        rows: |
          setting,responder,replicate,record_number
          s,r,0,1
          s,r,0,2
          s,r,0,3
          s,r,0,4
          s,r,1,1
      - input: source('internal', 'adopter_moves')
        format: csv
        rows: |
          setting,responder,record_number,feature,effort,value_before,value_after
          s,r,1,debt,-2,9,3
          s,r,2,debt,-1,4,1
          s,r,3,debt,-1,7,6
    expect:
      format: csv
      rows: |
        people,movers,share_moved,effort_cost,text_before,text_after
        4,3,0.75,0.75,4,1
