models:
  - name: population_moves
    description: >
      One row per responder, person of the population who would adopt it, and lever that they then move. These
      are the moves behind `impact` and `verdicts`. They are always possible moves.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agent_id, data_type: varchar, description: "The person's id, whether or not they are an agent."}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: value_before, data_type: double, description: As in `agent_moves`.}
      - {name: value_after, data_type: double, description: As in `agent_moves`.}
      - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
      - {name: text_before, data_type: varchar, description: As in `agent_moves`.}
      - {name: text_after, data_type: varchar, description: As in `agent_moves`.}
      - {name: is_accepted_before, data_type: boolean, description: Whether they are accepted without a move.}
      - {name: is_accepted_after, data_type: boolean, description: '{{ doc("is_accepted_after") }}'}

unit_tests:
  - name: a_move_is_traced_to_its_person_and_to_no_replicate
    model: population_moves
    given:
      - input: source('internal', 'adopter_moves')
        rows:
          - {setting: s, responder: r, record_number: 2, feature: debt, value_before: 9, value_after: 6.5}
      - input: source('internal', 'population_responses')
        rows:
          - {setting: s, responder: r, record_number: 2, replicate: 0, is_accepted_after: true}
          - {setting: s, responder: r, record_number: 2, replicate: 1, is_accepted_after: false}
      - input: source('internal', 'population')
        rows:
          - {setting: s, record_number: 2, is_accepted: false}
      - input: source('tables', 'records')
        rows:
          - {setting: s, record_number: 1, record_id: a}
          - {setting: s, record_number: 2, record_id: b}
      - input: ref('stg_features')
        rows:
          - {setting: s, feature: debt}
      - input: ref('int_population_responders')
        rows:
          - {setting: s, responder: r}
    expect:
      rows:
        - {agent_id: b, text_before: '9', text_after: '6.5', is_accepted_before: false, is_accepted_after: true}
