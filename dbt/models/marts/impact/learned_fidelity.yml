models:
  - name: learned_fidelity
    description: >
      One row per advisor that has not answered the whole population: how well its learned responder repeats
      replies that it did not see, or how many more answers it needs.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: advisor, data_type: varchar, description: '{{ doc("advisor") }}'}
      - {name: answers, data_type: bigint, description: '{{ doc("answers") }}'}
      - {name: answers_needed, data_type: bigint, description: '{{ doc("answers_needed") }}'}
      - {name: agents_to_ask, data_type: bigint, description: '{{ doc("agents_to_ask") }}'}
      - name: score_increase
        data_type: double
        description: Those agents' mean score increase under their own replies.
      - name: score_increase_error
        data_type: double
        description: The same under borrowed moves, minus that.
      - name: score_increase_error_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: score_increase_error_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: newly_accepted
        data_type: double
        description: The share of the rejected among them whose own reply gets them in.
      - name: newly_accepted_error
        data_type: double
        description: The same under borrowed moves, minus that.
      - name: newly_accepted_error_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: newly_accepted_error_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: effort_distance
        data_type: double
        description: The mean distance between a borrowed move's efforts and the real ones.
      - name: mean_effort_distance
        data_type: double
        description: The same for the advisor's mean efforts, given to everyone.

unit_tests:
  - name: errors_are_borrowed_minus_real
    model: learned_fidelity
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting
          s
      - input: source('internal', 'population_responders')
        format: csv
        rows: |
          setting,responder,responder_kind,answers_needed
          s,learned:a,learned,0
          s,learned:b,learned,43
          s,theory,theory,
      - input: source('internal', 'learned_trials')
        format: csv
        rows: |
          setting,responder,score_before,is_accepted,score_after,is_accepted_after,learned_score,learned_acceptance
          s,learned:a,0.25,false,0.75,true,0.5,0.5
          s,learned:a,0.25,false,0.25,false,0.25,0.25
          s,learned:a,0.5,true,0.75,true,0.25,0
    expect:
      format: csv
      rows: |
        responder,answers_needed,score_increase,score_increase_error,newly_accepted,newly_accepted_error
        learned:a,0,0.25,-0.25,0.5,-0.125
        learned:b,43,,,,
