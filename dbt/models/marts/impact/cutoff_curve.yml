models:
  - name: cutoff_curve
    description: >
      One row per adoption, threshold and metric: what a threshold gives if nobody responds, and once people
      have responded to it. It has the verdict's responder, at the verdict's adoption.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
      - {name: cutoff_number, data_type: integer, description: '{{ doc("cutoff_number") }}'}
      - name: threshold
        data_type: double
        description: The threshold, in the units of the policy's own score.
      - {name: accepts_if, data_type: varchar, description: '{{ doc("accepts_if") }}'}
      - name: metric
        data_type: varchar
        description: >
          `acceptance_rate`, `bad_rate`, the groups' `lowest_impact_ratio`, and with `money` the `loss` and
          `profit` for each 1,000 applicants.
      - name: estimate
        data_type: double
        description: The metric at this threshold.
      - name: ci_low
        data_type: double
        description: The lower end of its 95% interval. NULL after a learned responder's response.
      - name: ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - {name: is_today, data_type: boolean, description: '{{ doc("is_today") }}'}
      - name: is_most_profitable
        data_type: boolean
        description: With `money`, whether no other of these thresholds earns more at this adoption.
      - name: unlabelled_share
        data_type: double
        description: The share of those accepted there whose outcome is not known.
      - name: rests_on_inferred_labels
        data_type: boolean
        description: Whether that is over 5%.
      - name: people
        data_type: bigint
        description: The size of the population.
      - {name: money_unit, data_type: varchar, description: '{{ doc("money_unit") }}'}

unit_tests:
  - name: half_of_a_mover_gets_past_the_higher_threshold
    model: cutoff_curve
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting
          s
      - input: source('internal', 'population_responders')
        format: csv
        rows: |
          setting,responder,is_most_harmful,replicates
          s,r,true,0
      - input: source('internal', 'adoptions')
        format: csv
        rows: |
          setting,adoption,is_of_verdict
          s,0.5,true
          s,1,false
      - input: source('internal', 'cutoffs')
        format: csv
        rows: |
          setting,cutoff_number
          s,1
          s,2
      - input: source('internal', 'population')
        format: csv
        rows: |
          setting,record_number,group_name,is_labelled,label_before,adoption_factor,loss_if_bad,gain_if_good
          s,1,a,true,1,1,8,1
          s,2,a,false,0.5,1,8,1
      - input: source('internal', 'cutoff_decisions')
        format: csv
        rows: |
          setting,record_number,cutoffs_met
          s,1,2
          s,2,1
      - input: source('internal', 'cutoff_responses')
        format: csv
        rows: |
          setting,cutoff_number,record_number,acceptance,label_after,loss_if_bad,gain_if_good
          s,2,2,1,0.25,4,2
    expect:
      format: csv
      rows: |
        cutoff_number,metric,estimate,is_most_profitable
        1,acceptance_rate,1,false
        1,bad_rate,0.25,false
        1,loss,2000,false
        1,profit,-1250,false
        2,acceptance_rate,0.75,true
        2,bad_rate,0.25,true
        2,loss,750,true
        2,profit,-125,true
