models:
  - name: score_increase
    description: >
      One row per responder: the mean rise in the policy's score, f(x') - f(x).
    data_tests:
      - one_row_per:
          name: score_increase_keeps_its_grain
          arguments: {columns: [setting, responder]}
      - holds:
          name: score_increase_lies_in_its_interval
          arguments:
            condition: if(agents < 2, ci_low is null, estimate between ci_low and ci_high)
      - holds:
          name: every_responder_is_compared_with_theory
          arguments:
            condition: theory_estimate is not null
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: theory_estimate, data_type: double, description: '{{ doc("theory_estimate") }}'}

unit_tests:
  - name: score_increase_is_its_own_metric
    model: score_increase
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
        data_origin,responder,estimate
        file,r,0.5
