models:
  - name: headlines
    description: >
      One row per responder: its row of `score_increase`, the rise in qualification, and one disparity in the
      score's rise. With several groups that is the largest whose interval excludes 0, or else the largest.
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
      - name: qualification_improvement_s1
        data_type: double
        description: The mean rise in true qualification in scenario s1.
      - name: qualification_improvement_s2
        data_type: double
        description: The same in scenario s2.
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: reference_group, data_type: varchar, description: '{{ doc("reference_group") }}'}
      - name: disparity
        data_type: double
        description: The group's mean rise in score minus the reference group's.
      - name: disparity_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: disparity_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: is_clear_disparity
        data_type: boolean
        description: Whether that interval excludes 0. NULL with too few agents.

unit_tests:
  - name: a_clear_disparity_comes_before_a_larger_unclear_one
    model: headlines
    given:
      - input: ref('score_increase')
        format: csv
        rows: |
          setting,responder,estimate
          s,r,0.5
      - input: ref('qualification_improvement')
        format: csv
        rows: |
          setting,responder,scenario,estimate
          s,r,s1,0.25
          s,r,s2,0.125
      - input: ref('group_disparities')
        format: csv
        rows: |
          setting,responder,metric,group_name,estimate,ci_low,ci_high
          s,r,score_increase,noisy,0.75,-0.25,1.75
          s,r,score_increase,clear,-0.25,-0.375,-0.125
          s,r,qualification_improvement_s1,noisy,1,0.5,1.5
    expect:
      format: csv
      rows: |
        estimate,qualification_improvement_s1,qualification_improvement_s2,group_name,disparity,is_clear_disparity
        0.5,0.25,0.125,clear,-0.25,true
