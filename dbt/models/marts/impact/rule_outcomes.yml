models:
  - name: rule_outcomes
    description: >
      One row per responder and rule: how many people the rule declines, and how many of those get round it by
      following the responder.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: rule, data_type: varchar, description: '{{ doc("rule") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: declined_share
        data_type: double
        description: The share of the population who fail the rule today.
      - name: declined_share_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: declined_share_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: only_reason_share
        data_type: double
        description: The share of the population who are declined for this rule alone.
      - name: only_reason_share_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: only_reason_share_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: get_round_share
        data_type: double
        description: The share of those who fail it who meet it after their response.
      - name: get_round_share_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: get_round_share_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: get_in_share
        data_type: double
        description: The share of those who fail it who are then accepted.
      - name: get_in_share_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: get_in_share_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: declined
        data_type: bigint
        description: The people who fail it.

unit_tests:
  - name: whoever_is_caught_does_not_get_round_a_rule
    model: rule_outcomes
    given:
      - input: ref('int_population_responders')
        format: csv
        rows: |
          setting,responder
          s,r
      - input: source('tables', 'rules')
        format: csv
        rows: |
          setting,rule
          s,age
      - input: source('internal', 'population')
        format: csv
        rows: |
          setting,record_number,sample_weight
          s,1,1
          s,2,3
          s,3,4
      - input: source('internal', 'rule_declines')
        format: csv
        rows: |
          setting,rule,record_number,is_only_reason
          s,age,1,true
          s,age,2,false
      - input: source('internal', 'rule_responses')
        format: csv
        rows: |
          setting,responder,rule,record_number,meets_rule
          s,r,age,1,0.5
          s,r,age,2,1
      - input: source('internal', 'population_responses')
        format: csv
        rows: |
          setting,responder,replicate,record_number,is_accepted_after,is_accepted_if_true,caught_share
          s,r,0,1,true,false,0.5
          s,r,0,2,false,false,0
          s,r,0,3,true,true,0
    expect:
      format: csv
      rows: |
        declined,declined_share,only_reason_share,get_round_share,get_in_share
        2,0.5,0.125,0.875,0.125
