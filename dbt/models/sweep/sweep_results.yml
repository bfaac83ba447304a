models:
  - name: sweep_results
    description: >
      One row per cell of a sweep, responder and metric: each figure, with what the cell varied.
    data_tests:
      - one_row_per:
          name: sweep_results_keeps_its_grain
          arguments:
            columns: [
              setting, variant, seed, responder, metric, group_name, feature, adoption, attribute, policy, round,
            ]
    columns:
      - name: setting
        data_type: varchar
        description: The study's setting that the cells repeat.
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: variant, data_type: varchar, description: '{{ doc("variant") }}'}
      - {name: seed, data_type: bigint, description: '{{ doc("seed") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - name: group_name
        data_type: varchar
        description: The group, for a disparity or adverse impact.
      - name: feature
        data_type: varchar
        description: The feature, for `mean_effort` or a weak spot.
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: verdict
        data_type: varchar
        description: >
          For a mean, as in `theory_verdicts`. For a disparity, whether the group's gain is `higher` or
          `lower` than the reference group's, or that is `inconclusive`. For impact, the same against
          adoption 0, and for a remedy against `stricter`.
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - {name: attribute, data_type: varchar, description: '{{ doc("attribute") }}'}
      - {name: policy, data_type: varchar, description: '{{ doc("remedy") }}'}
      - {name: round, data_type: integer, description: '{{ doc("round") }}'}

unit_tests:
  - name: a_cell_reports_under_the_setting_that_it_repeats
    model: sweep_results
    given:
      - input: source('tables', 'sweep_cells')
        format: csv
        rows: |
          setting,base_setting,seed
          c,s,3
          failed,s,4
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          c,file
      - input: ref('int_metric_means')
        format: csv
        rows: |
          setting,responder,metric,estimate
          c,r,score_increase,0.5
      - input: ref('theory_verdicts')
        format: csv
        rows: |
          setting,responder,metric,verdict
          c,r,score_increase,equivalent
      - input: ref('group_disparities')
        format: csv
        rows: |
          setting,responder,metric,estimate,ci_low,ci_high
          c,r,score_increase,-2,-3,-1
          c,q,score_increase,1,-1,3
      - input: ref('effort_allocation')
        format: csv
        rows: |
          setting,responder,feature,mean_effort
          c,r,x,0.25
      - input: ref('effort_alignment')
        format: csv
        rows: |
          setting,responder,l2_distance
          c,r,2
      - input: ref('advice_efficiency')
        format: csv
        rows: |
          setting,responder,regret
          c,r,3
      - input: ref('decision_outcomes')
        format: csv
        rows: |
          setting,responder,outcome,estimate
          c,r,harmed,1
      - input: ref('impact')
        format: csv
        rows: |
          setting,responder,metric,estimate,ci_low,ci_high
          c,r,bad_rate,0.5,0.1,0.2
      - input: ref('remedies')
        format: csv
        rows: |
          setting,responder,metric,estimate,ci_low,ci_high
          c,r,auc,0.75,0,0
      - input: ref('adverse_impact')
        format: csv
        rows: |
          setting,responder,impact_ratio
          c,r,0.8
      - input: ref('weak_spots')
        format: csv
        rows: |
          setting,bad_rate
          c,0.4
      - {input: ref('learned_fidelity'), rows: []}
    expect:
      format: csv
      rows: |
        setting,seed,responder,metric,estimate,verdict
        s,3,r,score_increase,0.5,equivalent
        s,3,r,score_increase_disparity,-2,lower
        s,3,q,score_increase_disparity,1,inconclusive
        s,3,r,mean_effort,0.25,
        s,3,r,l2_distance,2,
        s,3,r,regret,3,
        s,3,r,harmed,1,
        s,3,r,bad_rate,0.5,higher
        s,3,r,auc,0.75,
        s,3,r,impact_ratio,0.8,
        s,3,,bad_rate_of_admitted,0.4,
