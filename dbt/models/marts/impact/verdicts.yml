models:
  - name: verdicts
    description: >
      One row per setting: whether responses to the policy raise the bad rate, and the policy that is
      recommended, with its price. The terminal, the report and Python all word this row.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - name: verdict
        data_type: varchar
        description: >
          `harm`, `harm_under_assumptions`, `cannot_tell` or `no_clear_harm`.
      - name: responder
        data_type: varchar
        description: The theory, rule or advisor that raises the bad rate most. The verdict is about it.
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: adoption
        data_type: double
        description: The study's adoption that is nearest to 0.3.
      - {name: adopters, data_type: varchar, description: '{{ doc("adopters") }}'}
      - name: people
        data_type: bigint
        description: The size of the population.
      - name: acceptance_rate_today
        data_type: double
        description: The share accepted when nobody responds.
      - name: acceptance_rate
        data_type: double
        description: The share accepted at this adoption.
      - name: bad_rate_today
        data_type: double
        description: The bad rate when nobody responds.
      - name: bad_rate
        data_type: double
        description: The bad rate at this adoption.
      - name: change
        data_type: double
        description: The second minus the first.
      - name: ci_low
        data_type: double
        description: The lower end of the change's paired 95% interval.
      - name: ci_high
        data_type: double
        description: The upper end of the change's paired 95% interval.
      - name: is_small_harm
        data_type: boolean
        description: For `harm`, whether the rise is under a tenth of today's bad rate.
      - {name: money_unit, data_type: varchar, description: '{{ doc("money_unit") }}'}
      - name: loss_today
        data_type: double
        description: With `money`, the loss for each 1,000 applicants when nobody responds.
      - name: loss
        data_type: double
        description: The same after the response.
      - name: loss_change_ci_low
        data_type: double
        description: The lower end of the change's paired 95% interval.
      - name: loss_change_ci_high
        data_type: double
        description: Its upper end.
      - name: loss_change_per_year
        data_type: double
        description: The change for `applicants_per_year`, if the study gives that.
      - name: profit_today
        data_type: double
        description: With `money`, the profit for each 1,000 applicants when nobody responds.
      - name: profit
        data_type: double
        description: The same after the response.
      - name: profit_change_ci_low
        data_type: double
        description: The lower end of the change's paired 95% interval.
      - name: profit_change_ci_high
        data_type: double
        description: Its upper end.
      - name: profit_change_per_year
        data_type: double
        description: The change for `applicants_per_year`, if the study gives that.
      - name: has_graver_case
        data_type: boolean
        description: Whether its own rise is small or unclear, while the worst case's is large or clear.
      - name: worst_case_responder
        data_type: varchar
        description: The responder of the worst case, which is the largest clear rise, or else the one in most doubt.
      - name: worst_case_metric
        data_type: varchar
        description: That case's metric in `impact`, which says what it assumes.
      - name: worst_case_baseline
        data_type: double
        description: That metric when nobody responds.
      - name: worst_case_estimate
        data_type: double
        description: That metric at this adoption.
      - name: worst_case_ci_high
        data_type: double
        description: The upper end of its change's interval.
      - name: people_needed
        data_type: double
        description: For `cannot_tell`, about how large a population would tell.
      - name: real_share
        data_type: double
        description: >
          The share of the score gain that comes from causal features. NULL without a clear gain.
      - name: real_share_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: real_share_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: unhelpful_share
        data_type: double
        description: The share of the rise that comes from real moves in features that are not causal.
      - name: misreported_share
        data_type: double
        description: The share that comes from misreports. The three shares add up to 1.
      - name: policy
        data_type: varchar
        description: The recommended remedy against `responder`. NULL if none was tried, or none helps.
      - {name: round, data_type: integer, description: '{{ doc("round") }}'}
      - name: threshold
        data_type: double
        description: Where that policy starts to accept, in the units of its own score.
      - {name: threshold_unit, data_type: varchar, description: '{{ doc("threshold_unit") }}'}
      - {name: accepts_if, data_type: varchar, description: '{{ doc("accepts_if") }}'}
      - name: tied_policies
        data_type: 'varchar[]'
        description: The other remedies that none clearly beats on the bad rate. They displace no fewer.
      - name: policy_adoption
        data_type: double
        description: The adoption at which remedies were tried.
      - name: policy_bad_rate
        data_type: double
        description: The bad rate under the recommended policy.
      - name: policy_acceptance_rate
        data_type: double
        description: The share that it accepts.
      - {name: is_off_volume, data_type: boolean, description: '{{ doc("is_off_volume") }}'}
      - name: displaced_share
        data_type: double
        description: The share of today's accepted who lose their place under it.
      - name: acceptance_if_nobody_responds
        data_type: double
        description: The share that it accepts if nobody responds.
      - name: lowest_impact_ratio
        data_type: double
        description: The lowest impact ratio of a group under it.
      - name: bad_rate_without_policy
        data_type: double
        description: The bad rate under today's policy, at the remedies' adoption.
      - name: policy_profit
        data_type: double
        description: The profit under the recommended policy, for each 1,000 applicants.
      - name: profit_without_policy
        data_type: double
        description: The profit under today's policy, at the same adoption.
      - name: is_best_left_alone
        data_type: boolean
        description: Whether today's policy earns more than the recommended remedy, and than all at today's volume.

unit_tests:
  - name: the_gravest_case_decides
    model: verdicts
    given:
      - input: ref('int_verdict_cases')
        format: csv
        rows: |
          setting,responder,adoption,metric,is_main,verdict,change,ci_high,tenth,people_needed
          a,r,0.3,bad_rate,true,harm,0.005,0.006,0.01,
          a,q,0.3,bad_rate_if_none_causal,false,harm_under_assumptions,0.03,0.04,0.01,
          b,r,0.3,bad_rate,true,cannot_tell,0,0.02,0.01,400
          b,q,0.3,bad_rate_if_none_causal,false,harm_under_assumptions,0.03,0.04,0.01,
          c,r,0.3,bad_rate,true,no_clear_harm,0,0.005,0.01,
          c,q,0.3,bad_rate,false,cannot_tell,0,0.03,0.01,900
      - input: ref('impact')
        format: csv
        rows: |
          setting,responder,adoption,metric
          a,r,0.3,acceptance_rate
          b,r,0.3,acceptance_rate
          c,r,0.3,acceptance_rate
      - {input: "ref('int_recommendations')", rows: []}
      - {input: "ref('remedies')", rows: []}
      - {input: "source('internal', 'population')", rows: []}
      - {input: "source('internal', 'population_responses')", rows: []}
    expect:
      format: csv
      rows: |
        setting,verdict,responder,worst_case_responder,is_small_harm,people_needed
        a,harm,r,q,true,
        b,harm_under_assumptions,r,q,,
        c,cannot_tell,r,q,,900
