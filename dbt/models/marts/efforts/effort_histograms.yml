models:
  - name: effort_histograms
    description: >
      One row per responder, feature and bin: how effort is spread. A setting's 40 bins span 0 and every
      responder's efforts within three deviations of its mean. The outer bins also count what lies beyond.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - name: bin_low
        data_type: double
        description: Where the bin starts.
      - name: bin_high
        data_type: double
        description: Where the next bin starts.
      - name: share
        data_type: double
        description: The share of the responder's responses that fall in the bin.

unit_tests:
  - name: responders_share_their_bins
    model: effort_histograms
    overrides:
      vars: {effort_bins: 2}
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,responder,feature,effort
          s,a,x,-1
          s,a,x,0
          s,a,x,0.5
          s,a,x,1
          s,b,x,3
    expect:
      format: csv
      rows: |
        responder,bin_low,bin_high,share
        a,-1,1,0.75
        a,1,3,0.25
        b,-1,1,0
        b,1,3,1
