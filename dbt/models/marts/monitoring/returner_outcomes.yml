models:
  - name: returner_outcomes
    description: >
      One row per period and responder, about the people who were rejected and applied again within a year.
      The responder `observed` is what they did. The others are what would have become of their previous
      applications.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
      - {name: is_latest, data_type: boolean, description: "Whether it is the setting's latest period."}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: returners, data_type: bigint, description: "The number of different returners."}
      - {name: admitted_share, data_type: double, description: "The share who get in."}
      - {name: admitted_share_ci_low, data_type: double, description: "The lower end of its 95% interval."}
      - {name: admitted_share_ci_high, data_type: double, description: "The upper end of that interval."}
      - {name: score_increase, data_type: double, description: "The mean rise in their score."}
      - name: alignment
        data_type: double
        description: >
          The cosine between the responder's moves and the observed ones, over all returners, in deviations.
      - {name: baseline_alignment, data_type: double, description: "The same among the baseline's returners."}
      - name: is_best
        data_type: boolean
        description: >
          Whether its alignment has risen most since the baseline, and by over two standard errors.

unit_tests:
  - name: the_best_responder_is_the_one_whose_alignment_rose_most
    model: returner_outcomes
    given:
      - input: source('internal', 'returner_responses')
        format: csv
        rows: |
          setting,period,responder,responder_kind,record_number,acceptance,move_square,observed_square,move_product
          s,baseline,luck,theory,1,0,1,1,1
          s,baseline,real,theory,1,0,1,1,-1
          s,p,luck,theory,1,1,4,1,2
          s,p,luck,theory,2,1,4,1,2
          s,p,real,theory,1,1,1,1,1
          s,p,real,theory,2,0,1,1,0
          s,p,observed,observed,1,1,1,1,1
          s,p,observed,observed,2,0,1,1,1
      - input: ref('stg_periods')
        rows:
          - {setting: s, period: p}
    expect:
      rows:
        - {responder: luck, admitted_share: 1, alignment: 1, baseline_alignment: 1, is_best: false}
        - {responder: observed, admitted_share: 0.5, alignment: null, baseline_alignment: null, is_best: false}
        - {responder: real, admitted_share: 0.5, alignment: 0.5, baseline_alignment: -1, is_best: true}
