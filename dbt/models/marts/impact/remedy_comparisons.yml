models:
  - name: remedy_comparisons
    description: >
      One row per responder, pair of remedies and metric, with their paired difference.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: policy
        data_type: varchar
        description: >
          `current`, `stricter`, `causal_only`, `retrained`, `verified:FEATURE`, `ignored:FEATURE` or a
          challenger.
      - {name: round, data_type: integer, description: '{{ doc("round") }}'}
      - name: other_policy
        data_type: varchar
        description: The remedy that it is compared with.
      - name: other_round
        data_type: integer
        description: That one's round.
      - name: metric
        data_type: varchar
        description: >
          As in `impact`, without `psi`. Also `acceptance_if_nobody_responds`, and the `displaced_share` of
          today's accepted who lose their place. A verified lever has the `checked_share` of applicants, whose
          cost is taken from its `profit`.
      - name: difference
        data_type: double
        description: The policy's figure minus the other's.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: verdict
        data_type: varchar
        description: >
          `higher` or `lower` if the interval excludes 0, else `inconclusive`.
      - name: break_even_cost
        data_type: double
        description: >
          For the `profit` of a verified lever: the cost of a check at which it earns as much as the other
          policy. Under 0, it earns less even if checks are free.
      - name: break_even_cost_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: break_even_cost_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - {name: fidelity_error, data_type: double, description: '{{ doc("fidelity_error") }}'}

unit_tests:
  - name: a_remedy_is_compared_with_every_other
    model: remedy_comparisons
    given:
      - {input: "source('internal', 'remedy_policies')", rows: []}
      - input: ref('int_population_responders')
        format: csv
        rows: |
          setting,responder
          s,r
      - input: ref('int_trial_pairs')
        format: csv
        rows: |
          metric,setting,responder,remedy,round,other_remedy,other_round,difference,ci_low,ci_high
          auc,s,r,retrained,1,retrained,1,0,0,0
          auc,s,r,retrained,1,retrained,2,1,-1,3
          auc,s,r,stricter,0,retrained,1,2,1,3
    expect:
      format: csv
      rows: |
        policy,round,other_round,verdict
        retrained,1,2,inconclusive
        stricter,,1,higher
