models:
  - name: period_scores
    description: >
      One row per period and hundredth of the baseline's scores, with the share of each side that is in it.
      Those who fail a rule are left out.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
      - {name: is_latest, data_type: boolean, description: "Whether it is the setting's latest period."}
      - {name: score_bin, data_type: integer, description: '{{ doc("score_bin") }}'}
      - {name: own_score, data_type: double, description: '{{ doc("own_score") }}'}
      - {name: share, data_type: double, description: "The share of the period's applications."}
      - name: baseline_share
        data_type: double
        description: >
          The baseline's share. Equal scores share a bin, so it may be far from 1%.

unit_tests:
  - name: a_bin_stands_beside_the_baselines_unless_both_are_empty
    model: period_scores
    given:
      - input: source('internal', 'period_bins')
        rows:
          - {setting: s, period: baseline, score_bin: 0, bin_share: 0.01}
          - {setting: s, period: baseline, score_bin: 1, bin_share: 0}
          - {setting: s, period: p, score_bin: 0, bin_share: 0.04}
          - {setting: s, period: p, score_bin: 1, bin_share: 0}
      - input: ref('stg_periods')
        rows:
          - {setting: s, period: p}
    expect:
      rows:
        - {period: p, score_bin: 0, share: 0.04, baseline_share: 0.01}
