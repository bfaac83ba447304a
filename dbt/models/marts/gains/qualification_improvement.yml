models:
  - name: qualification_improvement
    description: >
      One row per responder and scenario: the mean rise in true qualification, which only the causal
      features move.
    data_tests:
      - one_row_per:
          name: qualification_improvement_keeps_its_grain
          arguments: {columns: [setting, responder, scenario]}
      - holds:
          name: qualification_improvement_lies_in_its_interval
          arguments:
            condition: if(agents < 2, ci_low is null, estimate between ci_low and ci_high)
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: scenario
        data_type: varchar
        description: In `s1` the truth is the policy f itself, and in `s2` the network h.
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: theory_estimate, data_type: double, description: '{{ doc("theory_estimate") }}'}

unit_tests:
  - name: each_scenario_has_a_row
    model: qualification_improvement
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('int_metric_means')
        format: csv
        rows: |
          setting,responder,metric,estimate
          s,r,score_increase,0.5
          s,r,qualification_improvement_s1,0.25
          s,r,qualification_improvement_s2,0.125
    expect:
      format: csv
      rows: |
        responder,scenario,estimate
        r,s1,0.25
        r,s2,0.125
