models:
  - name: returner_moves
    description: >
      One row per period, returner and lever that differs from their previous application. These are the moves
      of the responder `observed`.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
      - {name: record_id, data_type: varchar, description: '{{ doc("record_id") }}'}
      - {name: previous_id, data_type: varchar, description: '{{ doc("previous_id") }}'}
      - {name: is_admitted, data_type: boolean, description: '{{ doc("is_admitted") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: value_before, data_type: double, description: "The value in the previous application."}
      - {name: value_after, data_type: double, description: "The value in this one."}
      - {name: text_before, data_type: varchar, description: "As in `agent_moves`."}
      - {name: text_after, data_type: varchar, description: "As in `agent_moves`."}

unit_tests:
  - name: an_observed_move_is_put_into_words
    model: returner_moves
    given:
      - input: source('internal', 'observed_moves')
        rows:
          - {setting: s, period: p, feature: debt, value_before: 9, value_after: 6.5}
          - {setting: s, period: baseline, feature: debt, value_before: 1, value_after: 2}
      - input: ref('stg_periods')
        rows:
          - {setting: s, period: p}
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt}
    expect:
      rows:
        - {period: p, text_before: '9', text_after: '6.5'}
