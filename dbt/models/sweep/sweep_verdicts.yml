models:
  - name: sweep_verdicts
    description: >
      One row per variant, responder, metric and verdict: how often the verdict holds over a sweep's seeds.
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
      - name: verdict
        data_type: varchar
        description: >
          For a mean, as in `theory_verdicts`. For a disparity, whether the group's gain is `higher` or
          `lower` than the reference group's, or that is `inconclusive`.
      - name: cells
        data_type: bigint
        description: The cells that reach the verdict.
      - name: share
        data_type: double
        description: Their share of the variant's cells.
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - {name: policy, data_type: varchar, description: '{{ doc("remedy") }}'}
      - {name: round, data_type: integer, description: '{{ doc("round") }}'}

unit_tests:
  - name: verdicts_are_counted_within_a_variant
    model: sweep_verdicts
    given:
      - input: ref('sweep_results')
        format: csv
        rows: |
          variant,verdict
          a,lower
          a,lower
          a,lower
          a,inconclusive
          b,higher
          b,
    expect:
      format: csv
      rows: |
        variant,verdict,cells,share
        a,lower,3,0.75
        a,inconclusive,1,0.25
        b,higher,1,1
