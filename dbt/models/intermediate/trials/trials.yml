models:
  - name: int_trials
    description: >
      One row per trial, in which the population follows one responder, or one replicate of it, at one adoption
      under one policy. Today's policy has an empty `remedy`, and a changed assumption has a
      `variation_number`.
  - name: int_trial_people
    description: One row per trial and person, with the weight with which they count as `moved`.
  - name: int_trial_rows
    description: The rows of `int_trial_people`, computed once for all the models that follow.
  - name: int_trial_states
    description: One row per trial, person and score that they may end at, with its weight of each outcome.
  - name: int_trial_placements
    description: One row per trial and score, with the weight of each outcome at it and below it.
  - name: int_trial_estimates
    description: One row per trial, with a column for each metric.
  - name: int_trial_terms
    description: One row per trial and person, with how far they pull each estimate.
  - name: int_trial_pairs
    description: >
      One row per pair of trials and metric, with the first one's estimate and the paired difference. A learned
      responder's replicates have gone into its intervals.
  - name: int_population_responders
    description: One row per responder that has trials, with its fidelity if it is learned.
  - name: int_verdict_cases
    description: >
      One row per responder and assumption that the verdict weighs, with the `verdict` that it alone would give.
  - name: int_recommendations
    description: One row per setting with remedies against the verdict's responder, with the one to recommend.

unit_tests:
  - name: a_case_goes_by_its_interval_and_a_tenth_of_todays_rate
    model: int_verdict_cases
    given:
      - input: source('internal', 'adoptions')
        rows:
          - {setting: s, adoption: 0.3, is_of_verdict: true}
          - {setting: s, adoption: 1, is_of_verdict: false}
      - input: source('internal', 'population_responders')
        rows:
          - {setting: s, responder: r, is_most_harmful: true}
          - {setting: s, responder: q, is_most_harmful: false}
          - {setting: s, responder: p, is_most_harmful: false}
      - input: ref('impact')
        format: csv
        rows: |
          setting,responder,responder_kind,adoption,metric,unlabelled_share,people,baseline,change,ci_low,ci_high
          s,r,theory,0.3,bad_rate,0,100,0.625,0.02,0.01,0.03
          s,r,theory,1,bad_rate,0,100,0.625,0.02,0.01,0.03
          s,r,theory,0.3,bad_rate_if_none_causal,0,100,0.625,0.02,0.01,0.03
          s,r,theory,0.3,bad_rate_if_declined_worse,0,100,0.625,0.02,0.01,0.03
          s,q,llm,0.3,bad_rate,0,100,0.625,0,-0.0625,0.0625
          s,q,llm,0.3,bad_rate_if_none_causal,0,100,0.625,0,-0.125,0.125
          s,p,published,0.3,bad_rate,0,100,0.625,0.02,0.01,0.03
    expect:
      format: csv
      rows: |
        responder,metric,verdict,people_needed
        r,bad_rate,harm,
        r,bad_rate_if_none_causal,harm_under_assumptions,
        q,bad_rate,no_clear_harm,
        q,bad_rate_if_none_causal,cannot_tell,400

  - name: of_those_that_none_beats_the_one_that_displaces_fewest_is_recommended
    model: int_recommendations
    given:
      - input: source('internal', 'population_responders')
        rows:
          - {setting: s, responder: r, is_most_harmful: true}
      - input: source('internal', 'remedy_policies')
        format: csv
        rows: |
          setting,responder,remedy,round,is_off_volume
          s,r,lowest,0,false
          s,r,gentle,0,false
          s,r,beaten,0,false
          s,r,off,0,true
          s,r,current,0,false
      - input: ref('remedies')
        format: csv
        rows: |
          setting,responder,policy,metric,estimate,is_final
          s,r,lowest,bad_rate,0.10,true
          s,r,lowest,displaced_share,0.05,true
          s,r,gentle,bad_rate,0.11,true
          s,r,gentle,displaced_share,0.01,true
          s,r,beaten,bad_rate,0.2,true
          s,r,beaten,displaced_share,0,true
          s,r,off,bad_rate,0.01,true
          s,r,off,displaced_share,0,true
          s,r,current,bad_rate,0.3,true
          s,r,current,displaced_share,0,true
      - input: ref('remedy_comparisons')
        format: csv
        rows: |
          setting,responder,metric,policy,other_policy,verdict
          s,r,bad_rate,gentle,lowest,inconclusive
          s,r,bad_rate,gentle,off,higher
          s,r,bad_rate,beaten,lowest,higher
    expect:
      rows:
        - {policy: gentle, displaced_share: 0.01, tied_policies: "['lowest']"}
