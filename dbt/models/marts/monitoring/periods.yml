models:
  - name: periods
    description: >
      One row per period, metric, and feature and category where it has them. The study's policy scores both
      the period and the baseline, which is the year before `since`.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
      - {name: is_latest, data_type: boolean, description: "Whether it is the setting's latest period."}
      - name: metric
        data_type: varchar
        description: >
          `acceptance_rate`, `psi`, `just_accepted_share` and `just_rejected_share` (within five of the
          baseline's percentiles), `labelled_share` and `bad_rate` (among the accepted),
          `returners_admitted_share`, `left_out_share`, or of an input its `median`, `mean`, `share` or
          `gap_share`. Of a lever, `raised_share` and `lowered_share` are the returners who moved it so.
      - name: feature
        data_type: varchar
        description: >
          The lever or other input that the metric is about, if it is about one.
      - {name: category, data_type: varchar, description: '{{ doc("category") }}'}
      - {name: people, data_type: bigint, description: '{{ doc("people") }}'}
      - {name: baseline_people, data_type: bigint, description: '{{ doc("baseline_people") }}'}
      - {name: estimate, data_type: double, description: "The period's figure, in its own units."}
      - {name: baseline, data_type: double, description: "The baseline's figure."}
      - {name: change, data_type: double, description: "The estimate minus the baseline."}
      - {name: ci_low, data_type: double, description: "The lower end of the change's 95% interval."}
      - {name: ci_high, data_type: double, description: "The upper end of that interval."}
      - name: standardised_change
        data_type: double
        description: >
          The change over the deviation among people.
      - name: is_mature
        data_type: boolean
        description: >
          False for a bad rate with under four fifths of the baseline's `labelled_share`, which is not judged.
      - name: is_shifted
        data_type: boolean
        description: >
          Whether the change is clear at 99% with 30 people a side, and at least 0.1 deviations for acceptance
          and the bad rate, or 0.2 for an input.
      - name: predicted
        data_type: double
        description: >
          The baseline plus the change that the stress test's verdict found.

unit_tests:
  - name: a_shift_is_clear_and_sizeable_and_a_bad_rate_waits_for_its_labels
    model: periods
    given:
      - input: source('internal', 'period_levels')
        format: csv
        rows: |
          setting,period,metric,feature,people,level,standard_error,spread
          s,baseline,acceptance_rate,,100,0.63,0.03,0.5
          s,p,acceptance_rate,,100,0.78,0.04,0.4
          s,baseline,bad_rate,,100,0.1,0,0.3
          s,p,bad_rate,,100,0.3,0,0.4
          s,baseline,labelled_share,,100,1,0,0
          s,p,labelled_share,,100,0.5,0,0.5
          s,baseline,median,small,100,50,0,10
          s,p,median,small,100,51,0,10
          s,baseline,median,unclear,100,50,3,10
          s,p,median,unclear,100,60,4,10
          s,baseline,gap_share,small,100,0,0,0
          s,p,gap_share,small,100,0,0,0
      - input: ref('int_period_psi')
        rows:
          - {setting: s, period: p, psi: 0.2}
      - input: ref('stg_periods')
        rows:
          - {setting: s, period: p}
      - input: ref('verdicts')
        rows:
          - {setting: s, acceptance_rate_today: 0.6, acceptance_rate: 0.7}
    expect:
      format: csv
      rows: |
        metric,change,ci_low,is_shifted,predicted
        acceptance_rate,0.15,0.052001801,true,0.73
        bad_rate,0.2,0.2,false,
        labelled_share,-0.5,-0.5,false,
        median,1,1,false,
        median,10,0.200180077,false,
        psi,0.2,,false,

  - name: a_new_category_has_risen_from_nothing
    model: periods
    given:
      - input: source('internal', 'period_levels')
        format: csv
        rows: |
          setting,period,metric,feature,category,people,level,standard_error,spread
          s,baseline,share,home,own,400,1,0,0
          s,p,share,home,own,100,0.8,0.04,0.4
          s,p,share,home,boat,100,0.2,0.04,0.4
      - input: ref('int_period_psi')
        rows: []
      - input: ref('stg_periods')
        rows:
          - {setting: s, period: p}
      - input: ref('verdicts')
        rows: []
    expect:
      rows:
        - {category: own, baseline_people: 400, baseline: 1, change: -0.2, is_shifted: true}
        - {category: boat, baseline_people: 400, baseline: 0, change: 0.2, is_shifted: true}
