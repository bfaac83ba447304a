models:
  - name: sensitivity
    description: >
      One row per change of a single assumption, with what the verdict's responder then does to the bad rate.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: assumption
        data_type: varchar
        description: >
          `adoption`, `reach`, `causality` or `declined_odds`, or `none` for the study as it stands.
      - name: variation
        data_type: varchar
        description: >
          `half` or `twice` the reach, `none` or `all` of the real moves causal, or the declined `better` or
          `worse` by the factor `declined_odds`.
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - name: bad_rate_today
        data_type: double
        description: The bad rate when nobody responds, under this assumption.
      - name: change
        data_type: double
        description: What the response adds to it.
      - name: ci_low
        data_type: double
        description: The lower end of the change's paired 95% interval.
      - name: ci_high
        data_type: double
        description: Its upper end.
      - name: verdict
        data_type: varchar
        description: >
          What this change says by itself: `harm`, `no_clear_harm` or `cannot_tell`.
      - name: is_small_harm
        data_type: boolean
        description: For a harm, whether the rise is under a tenth of today's rate.
      - name: overturns_verdict
        data_type: boolean
        description: Whether it says something else than the study as it stands.
      - name: people
        data_type: bigint
        description: The size of the population.

unit_tests:
  - name: each_assumption_is_varied_alone
    model: sensitivity
    given:
      - input: ref('int_verdict_cases')
        format: csv
        rows: |
          setting,responder,adoption,is_main,unlabelled_share
          s,r,0.3,true,0
      - input: source('tables', 'features')
        format: csv
        rows: |
          setting,is_causal
          s,true
      - input: source('internal', 'variations')
        format: csv
        rows: |
          setting,responder,variation_number,assumption,variation
          s,r,1,reach,half
      - input: ref('int_trial_pairs')
        rows:
          - {setting: s, responder: r, remedy: '', adoption: 0.3, metric: bad_rate, other_estimate: 0.5, ci_low: 0.01, ci_high: 0.2}
          - {setting: s, responder: r, remedy: '', adoption: 1, metric: bad_rate, other_estimate: 0.5, ci_low: 0.1, ci_high: 0.3}
          - {setting: s, responder: r, remedy: '', variation_number: 1, adoption: 0.3, metric: bad_rate, other_estimate: 0.5, ci_low: -0.01, ci_high: 0.04}
          - {setting: s, responder: r, remedy: '', adoption: 0.3, metric: bad_rate_if_none_causal, other_estimate: 0.5, ci_low: -0.1, ci_high: 0.1}
          - {setting: s, responder: r, remedy: '', adoption: 1, metric: bad_rate_if_none_causal, other_estimate: 0.5, ci_low: 0.1, ci_high: 0.2}
          - {setting: s, responder: r, remedy: '', adoption: 0.3, metric: bad_rate_if_declined_worse, other_estimate: 0.5, ci_low: 0.1, ci_high: 0.2}
    expect:
      format: csv
      rows: |
        assumption,variation,verdict,overturns_verdict
        none,,harm,false
        adoption,,harm,false
        reach,half,no_clear_harm,true
        causality,none,cannot_tell,true
