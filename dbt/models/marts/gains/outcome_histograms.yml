models:
  - name: outcome_histograms
    description: >
      One row per responder, measure and bin: how scores and qualification are spread, in 20 bins from 0 to
      1, before and after responding.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: measure
        data_type: varchar
        description: >
          `score`, `qualification_s1` or `qualification_s2`.
      - name: bin_low
        data_type: double
        description: Where the bin starts.
      - name: bin_high
        data_type: double
        description: Where the next bin starts.
      - name: share_before
        data_type: double
        description: The share of the responder's responses that start in the bin.
      - name: share_after
        data_type: double
        description: The share that end in it.

unit_tests:
  - name: each_measure_is_binned_before_and_after
    model: outcome_histograms
    overrides:
      vars: {outcome_bins: 2}
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('stg_scores')
        format: csv
        rows: |
          setting,responder,score_before,score_after,qualification_before_s1,qualification_after_s1,qualification_before_s2,qualification_after_s2
          s,a,0,0.5,0,0.25,0.75,0.25
          s,a,0.25,1,0.25,0.75,0.25,0.25
    expect:
      format: csv
      rows: |
        measure,bin_low,share_before,share_after
        score,0,1,0
        score,0.5,0,1
        qualification_s1,0,1,0.5
        qualification_s1,0.5,0,0.5
        qualification_s2,0,0.5,1
        qualification_s2,0.5,0.5,0
