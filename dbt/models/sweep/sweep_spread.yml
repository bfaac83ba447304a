models:
  - name: sweep_spread
    description: >
      One row per variant, responder and metric: how the figure is spread over a sweep's seeds.
    columns:
      - name: setting
        data_type: varchar
        description: The study's setting that the cells repeat.
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: variant, data_type: varchar, description: '{{ doc("variant") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - name: group_name
        data_type: varchar
        description: The group, for a disparity.
      - name: feature
        data_type: varchar
        description: The feature, for the metric `mean_effort`.
      - name: cells
        data_type: bigint
        description: The cells, one to a seed, that have the figure.
      - name: mean
        data_type: double
        description: Its mean over them.
      - name: deviation
        data_type: double
        description: Its standard deviation. NULL for one cell.
      - name: lowest
        data_type: double
        description: Its lowest value.
      - name: median
        data_type: double
        description: Its median.
      - name: highest
        data_type: double
        description: Its highest value.
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - {name: attribute, data_type: varchar, description: '{{ doc("attribute") }}'}
      - {name: policy, data_type: varchar, description: '{{ doc("remedy") }}'}
      - {name: round, data_type: integer, description: '{{ doc("round") }}'}

unit_tests:
  - name: the_spread_is_over_seeds
    model: sweep_spread
    given:
      - input: ref('sweep_results')
        format: csv
        rows: |
          variant,seed,estimate
          a,0,1
          a,1,1
          a,2,1
          a,3,5
          b,0,7
    expect:
      format: csv
      rows: |
        variant,cells,mean,deviation,lowest,median,highest
        a,4,2,2,1,1,5
        b,1,7,,7,7,7
