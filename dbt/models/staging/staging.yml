models:
  - name: stg_settings
    description: One row per setting, with what every mart carries.
    data_tests:
      - one_row_per: {name: settings_are_unique, arguments: {columns: [setting]}}

  - name: stg_groups
    description: One row per group in a setting's data, whether or not it has agents.

  - name: stg_features
    description: The rows of `features`, and one for each misreport that only an advisor has thought of.

  - name: stg_efforts
    description: >
      One row per response and modifiable feature, from every kind of responder. Where moves are feasible,
      it is the effort that could be used.
    data_tests:
      - one_row_per:
          name: efforts_are_unique
          arguments: {columns: [setting, responder, agent_id, repeat, feature]}
      - holds: {name: efforts_are_finite, arguments: {condition: isfinite(effort)}}

  - name: stg_scores
    description: One row per response, with score and qualification before and after. In s1 the truth is `f`.
    data_tests:
      - holds:
          name: scores_are_probabilities
          arguments:
            condition: >
              score_before between 0 and 1 and score_after between 0 and 1
              and qualification_after_s1 between 0 and 1
              and qualification_before_s2 between 0 and 1 and qualification_after_s2 between 0 and 1

  - name: stg_checks
    description: One row per check, whatever it was about.
    data_tests:
      - holds:
          name: no_policy_has_failed_an_error_level_check
          arguments:
            condition: passed or severity != 'error' or subject != 'policy'

  - name: stg_periods
    description: One row per period of a monitored setting, without the baseline.
