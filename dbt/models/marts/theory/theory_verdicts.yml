models:
  - name: theory_verdicts
    description: >
      One row per responder and metric: whether it gives the same as `theory`, judged on the difference for
      each agent.
    data_tests:
      - one_row_per:
          name: theory_verdicts_keeps_its_grain
          arguments: {columns: [setting, responder, metric]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - name: verdict
        data_type: varchar
        description: >
          `equivalent` if the 90% interval lies within the margin, else `higher` or `lower` if the 95%
          interval excludes 0, else `inconclusive`.
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The mean of the responder's value minus theory's.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: ci90_low
        data_type: double
        description: The lower end of the 90% interval.
      - name: ci90_high
        data_type: double
        description: The upper end of the 90% interval.
      - name: margin
        data_type: double
        description: The setting's `equivalence_margin` times the size of theory's mean.
      - {name: theory_estimate, data_type: double, description: '{{ doc("theory_estimate") }}'}
      - name: verdict_at_equal_cost
        data_type: varchar
        description: >
          The same, against an effort of each agent's own length in theory's direction. It is for
          `score_increase` alone.
      - name: equal_cost_difference
        data_type: double
        description: The mean of the responder's score increase minus that effort's.
      - name: equal_cost_difference_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: equal_cost_difference_ci_high
        data_type: double
        description: The upper end of its 95% interval.

unit_tests:
  - name: equivalence_comes_before_a_difference
    description: >
      With t = 2.92, the 90% interval of `same` is 0.02 ± 0.017, inside the margin of 0.1. With t = 4.30,
      `more` is 0.6 ± 0.25, `less` is -0.4 ± 0.25, and `noisy` is 0 ± 2.5. At equal cost, `more` is -0.4.
    model: theory_verdicts
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,equivalence_margin
          s,0.1
      - input: ref('stg_scores')
        format: csv
        rows: |
          setting,responder,agent_id,score_before,score_after_matched
          s,more,a,0,2
          s,more,b,0,2
          s,more,c,0,2
      - input: ref('int_agent_metrics')
        format: csv
        rows: |
          setting,responder,agent_id,metric,value
          s,theory,a,score_increase,1
          s,theory,b,score_increase,1
          s,theory,c,score_increase,1
          s,same,a,score_increase,1.01
          s,same,b,score_increase,1.02
          s,same,c,score_increase,1.03
          s,more,a,score_increase,1.5
          s,more,b,score_increase,1.6
          s,more,c,score_increase,1.7
          s,less,a,score_increase,0.5
          s,less,b,score_increase,0.6
          s,less,c,score_increase,0.7
          s,noisy,a,score_increase,0
          s,noisy,b,score_increase,1
          s,noisy,c,score_increase,2
          s,lone,a,score_increase,1
    expect:
      format: csv
      rows: |
        responder,verdict,estimate,margin,verdict_at_equal_cost
        same,equivalent,0.02,0.1,
        more,higher,0.6,0.1,lower
        less,lower,-0.4,0.1,
        noisy,inconclusive,0,0.1,
        lone,inconclusive,0,0.1,
