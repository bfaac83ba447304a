models:
  - name: adverse_impact
    description: >
      One row per responder, adoption, attribute and group: how the group fares beside the others. An
      interval is NULL where everyone in the group fares alike.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - {name: attribute, data_type: varchar, description: '{{ doc("attribute") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - name: people
        data_type: bigint
        description: The group's people in the population.
      - name: stands_for
        data_type: double
        description: How many people they stand for, by their weights.
      - name: is_small
        data_type: boolean
        description: Whether it is under 2% of the population, and so never the highest group.
      - name: highest_group
        data_type: varchar
        description: The group with the highest acceptance rate, which the ratios are measured against.
      - name: acceptance_rate
        data_type: double
        description: The share of the group who are accepted.
      - name: acceptance_rate_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: acceptance_rate_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: acceptance_change
        data_type: double
        description: That share minus the share when nobody responds. Its interval is paired.
      - name: acceptance_change_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: acceptance_change_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: impact_ratio
        data_type: double
        description: >
          The group's acceptance rate over the highest group's. Under 0.8 is a screen from US employment
          law, and no test of fairness.
      - name: impact_ratio_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: impact_ratio_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: rejection_ratio
        data_type: double
        description: The group's rejection rate over that of the highest group.
      - name: rejection_ratio_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: rejection_ratio_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: false_rejection_rate
        data_type: double
        description: The expected share of its favourable people who are rejected.
      - name: false_rejection_rate_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: false_rejection_rate_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: false_acceptance_rate
        data_type: double
        description: The expected share of its unfavourable people who are accepted.
      - name: false_acceptance_rate_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: false_acceptance_rate_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - {name: fidelity_error, data_type: double, description: '{{ doc("fidelity_error") }}'}

unit_tests:
  - name: a_group_is_measured_against_the_highest
    model: adverse_impact
    given:
      - input: ref('int_trials')
        rows:
          - {setting: s, responder: r, adoption: 0.5, replicate: 0, trial_number: 1, remedy: "", variation_number: 0}
      - input: ref('int_trial_people')
        format: csv
        rows: |
          trial_number,record_number,accepted,accepted_before,favourable,accepted_unfavourable
          1,1,1,1,1,0
          1,2,0.5,0,0,0.5
          1,3,0,0,1,0
          1,4,0.5,0,1,0
      - input: source('internal', 'population_groups')
        format: csv
        rows: |
          setting,attribute,record_number,group_name
          s,group,1,a
          s,group,2,a
          s,group,3,b
          s,group,4,b
      - input: ref('int_population_responders')
        format: csv
        rows: |
          setting,responder
          s,r
    expect:
      format: csv
      rows: |
        group_name,acceptance_rate,acceptance_change,impact_ratio,rejection_ratio,false_rejection_rate,false_acceptance_rate
        a,0.75,0.25,1,1,0,0.5
        b,0.25,0.25,0.333333333,3,0.75,
