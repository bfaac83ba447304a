models:
  - name: agent_outcomes
    description: >
      One row per responder, agent and repeat: what one response did for one person.
    data_tests:
      - one_row_per:
          name: agent_outcomes_keeps_its_grain
          arguments: {columns: [setting, responder, agent_id, repeat]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
      - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
      - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
      - name: score_increase
        data_type: double
        description: f(x') - f(x).
      - name: qualification_improvement_s1
        data_type: double
        description: The change in f when only the causal features move.
      - name: qualification_improvement_s2
        data_type: double
        description: The change in h when only the causal features move.
      - name: effort_cost
        data_type: double
        description: Half the sum of the squared efforts.
      - {name: points_before, data_type: double, description: '{{ doc("points_before") }}'}
      - {name: points_after, data_type: double, description: '{{ doc("points_after") }}'}

unit_tests:
  - name: an_outcome_carries_its_own_repeats_cost
    model: agent_outcomes
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('int_response_outcomes')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,score_increase
          s,r,a,1,0.25
          s,r,a,2,0.5
      - input: ref('int_effort_vectors')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,effort_cost
          s,r,a,2,2
          s,r,a,1,0.125
    expect:
      format: csv
      rows: |
        data_origin,repeat,score_increase,effort_cost
        file,1,0.25,0.125
        file,2,0.5,2
