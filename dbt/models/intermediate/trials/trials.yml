models:
  - name: int_trials
    description: >
      One row per trial, in which the population follows one responder, or one replicate of it, at one adoption
      under one policy. Today's policy has an empty `remedy`.
  - name: int_trial_people
    description: One row per trial and person, with the weight with which they count as `moved`.
  - name: int_trial_pairs
    description: >
      One row per pair of trials and metric, with the first one's estimate and the paired difference. A learned
      responder's replicates have gone into its intervals.
  - name: int_population_responders
    description: One row per responder that has trials, with its fidelity if it is learned.
