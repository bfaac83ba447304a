models:
  - name: metric_history
    description: One row per published run, setting that it selected, responder and headline figure.
    columns:
      - {name: run_number, data_type: integer, description: '{{ doc("run_number") }}'}
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: data_fingerprint, data_type: varchar, description: '{{ doc("data_fingerprint") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: previous_estimate
        data_type: double
        description: The same figure in the last earlier run that had it.

unit_tests:
  - name: a_figure_is_set_beside_its_own_previous_value
    model: metric_history
    given:
      - input: source('tables', 'published_runs')
        format: csv
        rows: |
          run_number,run_id
          1,b
          2,a
      - input: source('tables', 'published_datasets')
        format: csv
        rows: |
          run_id,setting
          a,s
          b,s
      - input: source('tables', 'published_metrics')
        format: csv
        rows: |
          run_id,setting,metric,estimate
          a,s,m,0.5
          b,s,m,0.25
          b,s,n,0.75
    expect:
      format: csv
      rows: |
        run_number,metric,estimate,previous_estimate
        1,m,0.25,
        1,n,0.75,
        2,m,0.5,0.25
