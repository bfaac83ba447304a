models:
  - name: replication
    description: >
      One row per figure in the paper's tables and responder that stands for it: the printed figure beside
      ours.
    data_tests:
      - one_row_per:
          name: replication_keeps_its_grain
          arguments: {columns: [setting, responder, metric]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: published_responder, data_type: varchar, description: '{{ doc("published_responder") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: published, data_type: double, description: '{{ doc("published") }}'}
      - name: measured
        data_type: double
        description: Our figure. NULL for an advisor without a valid reply.
      - name: difference
        data_type: double
        description: Ours minus the printed one.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: is_comparable
        data_type: boolean
        description: >
          False for a `published:` responder's disparity, since it gives everyone the same advice.

unit_tests:
  - name: each_printed_figure_meets_its_counterparts
    model: replication
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,responder_kind
          s,live,llm
          s,other,llm
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: source('tables', 'published_results')
        format: csv
        rows: |
          setting,published_responder,metric,published
          s,theory,score_increase,0.5
          s,gpt-5,l2_distance,0.75
          s,gpt-5,score_increase_disparity,0.125
      - input: source('tables', 'advisors')
        format: csv
        rows: |
          setting,responder,compare_to
          s,live,gpt-5
          s,other,
      - input: ref('int_metric_means')
        format: csv
        rows: |
          setting,responder,metric,estimate
          s,theory,score_increase,0.25
      - input: ref('effort_alignment')
        format: csv
        rows: |
          setting,responder,effort_variance,l2_distance
          s,published:gpt-5,9,1
          s,live,9,2
      - input: ref('group_disparities')
        format: csv
        rows: |
          setting,responder,metric,estimate
          s,published:gpt-5,score_increase,0.25
    expect:
      format: csv
      rows: |
        responder,metric,published,measured,difference,is_comparable
        theory,score_increase,0.5,0.25,-0.25,true
        published:gpt-5,l2_distance,0.75,1,0.25,true
        live,l2_distance,0.75,2,1.25,true
        published:gpt-5,score_increase_disparity,0.125,0.25,0.125,false
        live,score_increase_disparity,0.125,,,true
