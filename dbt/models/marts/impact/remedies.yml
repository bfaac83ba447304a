models:
  - name: remedies
    description: >
      One row per responder, policy and metric, at one adoption. Every policy but `current` accepts as many
      people as today's does, once they have responded to it. It is empty without `--remedies`.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - name: policy
        data_type: varchar
        description: >
          `current`, `stricter`, `causal_only`, `retrained`, `verified:FEATURE`, `ignored:FEATURE` or a
          challenger.
      - {name: round, data_type: integer, description: '{{ doc("round") }}'}
      - name: is_final
        data_type: boolean
        description: False for the earlier rounds of retraining, which is judged by its last.
      - name: metric
        data_type: varchar
        description: >
          As in `impact`, without `psi`. Also `acceptance_if_nobody_responds`, and the `displaced_share` of
          today's accepted who lose their place. A verified lever has the `checked_share` of applicants, whose
          cost is taken from its `profit`.
      - name: estimate
        data_type: double
        description: The metric under this policy.
      - {name: estimate_ci_low, data_type: double, description: '{{ doc("estimate_ci_low") }}'}
      - {name: estimate_ci_high, data_type: double, description: '{{ doc("estimate_ci_high") }}'}
      - name: difference
        data_type: double
        description: The estimate minus that of `stricter`.
      - name: ci_low
        data_type: double
        description: The lower end of the difference's paired 95% interval.
      - name: ci_high
        data_type: double
        description: The upper end of the difference's paired 95% interval.
      - name: rank
        data_type: bigint
        description: >
          1 for the best. A policy ranks above another only if it is clearly better, so several may share a
          rank. NULL for `current`, and for volumes and exposure.
      - {name: money_unit, data_type: varchar, description: '{{ doc("money_unit") }}'}
      - name: estimate_per_year
        data_type: double
        description: For money, the estimate for `applicants_per_year`, if the study gives that.
      - {name: check_cost, data_type: double, description: '{{ doc("check_cost") }}'}
      - {name: own_threshold, data_type: double, description: '{{ doc("own_threshold") }}'}
      - {name: threshold_unit, data_type: varchar, description: '{{ doc("threshold_unit") }}'}
      - {name: accepts_if, data_type: varchar, description: '{{ doc("accepts_if") }}'}
      - {name: is_off_volume, data_type: boolean, description: '{{ doc("is_off_volume") }}'}
      - {name: caveat, data_type: varchar, description: '{{ doc("caveat") }}'}
      - {name: fidelity_error, data_type: double, description: '{{ doc("fidelity_error") }}'}

unit_tests:
  - name: remedies_that_cannot_be_told_apart_share_a_rank
    model: remedies
    given:
      - input: ref('int_population_responders')
        format: csv
        rows: |
          setting,responder
          s,r
      - input: source('internal', 'remedy_policies')
        format: csv
        rows: |
          setting,responder,round,remedy
          s,r,0,a
          s,r,0,b
          s,r,0,stricter
          s,r,0,c
          s,r,0,current
      - input: ref('int_trial_pairs')
        format: csv
        rows: |
          setting,responder,metric,round,remedy,other_remedy,estimate,other_estimate,ci_low,ci_high
          s,r,bad_rate,0,a,a,1,1,-1.5,1.5
          s,r,bad_rate,0,a,b,1,2,-2.5,0.5
          s,r,bad_rate,0,a,stricter,1,3,-3.5,-0.5
          s,r,bad_rate,0,a,c,1,9,-9.5,-6.5
          s,r,bad_rate,0,b,a,2,1,-0.5,2.5
          s,r,bad_rate,0,b,b,2,2,-1.5,1.5
          s,r,bad_rate,0,b,stricter,2,3,-2.5,0.5
          s,r,bad_rate,0,b,c,2,9,-8.5,-5.5
          s,r,bad_rate,0,stricter,a,3,1,0.5,3.5
          s,r,bad_rate,0,stricter,b,3,2,-0.5,2.5
          s,r,bad_rate,0,stricter,stricter,3,3,-1.5,1.5
          s,r,bad_rate,0,stricter,c,3,9,-7.5,-4.5
          s,r,bad_rate,0,c,a,9,1,6.5,9.5
          s,r,bad_rate,0,c,b,9,2,5.5,8.5
          s,r,bad_rate,0,c,stricter,9,3,4.5,7.5
          s,r,bad_rate,0,c,c,9,9,-1.5,1.5
          s,r,bad_rate,0,current,stricter,0,3,-4.5,-1.5
    expect:
      format: csv
      rows: |
        policy,rank
        a,1
        b,1
        stricter,1
        c,2
        current,
