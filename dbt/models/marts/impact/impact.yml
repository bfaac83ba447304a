models:
  - name: impact
    description: >
      One row per responder, adoption and metric: what happens to the whole population when that share of
      the would-be adopters follow the responder.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - name: metric
        data_type: varchar
        description: >
          `acceptance_rate`, `bad_rate` (unfavourable outcomes among the accepted),
          `bad_rate_if_none_causal`, `bad_rate_if_declined_worse` (with the unlabelled's odds of a bad outcome
          multiplied by `declined_odds`), `auc`, `psi`, or the groups' `lowest_impact_ratio`. With `money`, also
          `exposure`, `loss` and `profit`, for each 1,000 applicants.
      - name: estimate
        data_type: double
        description: The metric at this adoption.
      - name: baseline
        data_type: double
        description: The metric when nobody responds.
      - name: change
        data_type: double
        description: The estimate minus the baseline.
      - name: ci_low
        data_type: double
        description: The lower end of the change's paired 95% interval. NULL for `psi`.
      - name: ci_high
        data_type: double
        description: The upper end of the change's paired 95% interval.
      - {name: estimate_ci_low, data_type: double, description: '{{ doc("estimate_ci_low") }}'}
      - {name: estimate_ci_high, data_type: double, description: '{{ doc("estimate_ci_high") }}'}
      - {name: money_unit, data_type: varchar, description: '{{ doc("money_unit") }}'}
      - name: estimate_per_year
        data_type: double
        description: For money, the estimate for `applicants_per_year`, if the study gives that.
      - name: change_per_year
        data_type: double
        description: The change for as many.
      - name: people
        data_type: bigint
        description: The size of the population, with a `person` of several rows counted once.
      - name: stands_for
        data_type: double
        description: How many people its rows stand for, by their weights.
      - {name: adopters, data_type: varchar, description: '{{ doc("adopters") }}'}
      - name: unlabelled_share
        data_type: double
        description: The share of the population whose outcome is not known, and is inferred from the policy's score.
      - {name: may_be_in_sample, data_type: boolean, description: '{{ doc("may_be_in_sample") }}'}
      - {name: fidelity_error, data_type: double, description: '{{ doc("fidelity_error") }}'}

unit_tests:
  - name: half_of_the_lowest_tenth_moves_to_the_highest
    model: impact
    given:
      - input: source('internal', 'population')
        format: csv
        rows: |
          setting,record_number,score_before,adoption_factor,is_labelled
          s,0,0.0,1,false
          s,1,0.1,1,true
          s,2,0.2,1,true
          s,3,0.3,1,true
          s,4,0.4,1,true
          s,5,0.5,1,true
          s,6,0.6,1,true
          s,7,0.7,1,true
          s,8,0.8,1,true
          s,9,0.9,1,true
      - input: source('internal', 'adoptions')
        format: csv
        rows: |
          setting,adoption
          s,0.5
      - input: source('internal', 'population_responses')
        format: csv
        rows: |
          setting,responder,replicate,record_number,score_after
          s,r,0,0,0.95
          s,r,1,1,0.95
      - input: ref('int_population_responders')
        format: csv
        rows: |
          setting,responder
          s,r
      - input: ref('int_trial_pairs')
        format: csv
        rows: |
          setting,responder,adoption,remedy,metric,estimate,other_estimate
          s,r,0.5,stricter,bad_rate,0.2,0.1
    expect:
      format: csv
      rows: |
        metric,estimate,baseline,people,unlabelled_share
        psi,0.054930614,0,10,0.1
