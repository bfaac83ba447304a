models:
  - name: cutoff_curve
    description: >
      One row per responder, adoption, threshold and metric: what a threshold gives once people have responded
      to it. The adoptions are the study's and every tenth.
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
      - name: is_of_verdict
        data_type: boolean
        description: Whether it is of the verdict's responder, at the verdict's adoption or at 0.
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
  - name: a_curve_has_ratios_of_sums_and_marks_the_most_profitable_threshold
    model: cutoff_curve
    given:
      - input: ref('stg_settings')
        rows:
          - {setting: s}
      - input: source('internal', 'population_responders')
        rows:
          - {setting: s, responder: r, is_most_harmful: true, replicates: 0}
      - input: source('internal', 'adoptions')
        rows:
          - {setting: s, adoption: 0.5, is_of_verdict: true}
      - input: source('internal', 'cutoffs')
        rows:
          - {setting: s, cutoff_number: 1}
          - {setting: s, cutoff_number: 2}
      - input: ref('int_cutoff_sums')
        format: csv
        rows: |
          setting,responder,adoption,cutoff_number,group_name,people,size,taken,bad,lost,kept
          s,r,0.5,1,a,2,2,2,0.5,4,-2.5
          s,r,0.5,2,a,2,2,1.5,0.375,1.5,-0.25
    expect:
      format: csv
      rows: |
        cutoff_number,metric,estimate,is_most_profitable,is_of_verdict
        1,acceptance_rate,1,false,true
        1,bad_rate,0.25,false,true
        1,loss,2000,false,true
        1,profit,-1250,false,true
        2,acceptance_rate,0.75,true,true
        2,bad_rate,0.25,true,true
        2,loss,750,true,true
        2,profit,-125,true,true
