models:
  - name: effort_alignment
    description: >
      One row per responder: how concentrated its effort is, and how far from theory.
    data_tests:
      - holds:
          name: theory_is_at_distance_zero_from_itself
          arguments:
            condition: responder != 'theory' or l2_distance = 0
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: effort_variance
        data_type: double
        description: The population variance, across features, of the absolute mean efforts.
      - name: l2_distance
        data_type: double
        description: The distance between its mean efforts and those of `theory`, over the same agents.

unit_tests:
  - name: variance_is_of_sizes_and_distance_of_signed_efforts
    description: >
      The sizes 4 and 3 have variance 0.25. The differences from theory, 3 and -4, have length 5.
    model: effort_alignment
    given:
      - input: ref('effort_allocation')
        format: csv
        rows: |
          setting,responder,feature,mean_effort,theory_mean_effort
          s,r,x,4,1
          s,r,y,-3,1
    expect:
      format: csv
      rows: |
        responder,effort_variance,l2_distance
        r,0.25,5
