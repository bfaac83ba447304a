models:
  - name: decision_outcomes
    description: >
      One row per responder and outcome: the share of agents to whom it happens.
    data_tests:
      - one_row_per:
          name: decision_outcomes_keeps_its_grain
          arguments: {columns: [setting, responder, outcome]}
      - holds:
          name: a_share_lies_in_its_interval
          arguments:
            condition: >
              agents = 0 or (0 <= ci_low and ci_low <= estimate and estimate <= ci_high and ci_high <= 1)
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: outcome
        data_type: varchar
        description: >
          `newly_accepted`, among the rejected, and `newly_accepted_but_unqualified_s1` and `_s2`, among
          the newly accepted. Among all: `harmed` (the score falls), `accepted_but_unqualified_s1` and
          `_s2`, `out_of_range`, and `wrong_way` (told to move a one-way feature the other way). Where the
          agents are drawn from the rejected, those five are NULL, and each has a twin whose name ends in
          `_among_rejected`.
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The share. NULL if it is among no agents.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% Wilson interval.
      - name: ci_high
        data_type: double
        description: The upper end of the 95% Wilson interval.

unit_tests:
  - name: only_the_rejected_can_be_newly_accepted
    description: >
      Agent a gets in on one of two repeats, unqualified. Agent b was accepted, and is harmed.
    model: decision_outcomes
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,agents_from
          s,all
      - input: ref('int_decisions')
        format: csv
        rows: |
          setting,responder,agent_id,was_rejected,acceptance,is_qualified_s1,is_qualified_s2,score_increase,is_out_of_range,is_wrong_way
          s,r,a,true,1,true,false,0.3,true,false
          s,r,a,true,0,false,false,0,true,false
          s,r,b,false,1,true,true,-0.1,false,false
    expect:
      format: csv
      rows: |
        outcome,agents,estimate
        newly_accepted,1,0.5
        newly_accepted_but_unqualified_s1,1,0
        newly_accepted_but_unqualified_s2,1,1
        harmed,2,0.5
        accepted_but_unqualified_s1,2,0
        accepted_but_unqualified_s2,2,0.25
        out_of_range,2,0.5
        wrong_way,2,0

  - name: the_rejected_alone_give_no_share_among_all
    model: decision_outcomes
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        rows:
          - {setting: s, agents_from: rejected}
      - input: ref('int_decisions')
        format: csv
        rows: |
          setting,responder,agent_id,was_rejected,acceptance,is_qualified_s1,is_qualified_s2,score_increase,is_out_of_range,is_wrong_way
          s,r,a,true,1,true,false,0.3,true,false
          s,r,b,true,0,false,false,-0.1,true,false
    expect:
      format: csv
      rows: |
        outcome,agents,estimate
        newly_accepted,2,0.5
        newly_accepted_but_unqualified_s1,1,0
        newly_accepted_but_unqualified_s2,1,1
        harmed,0,
        accepted_but_unqualified_s1,0,
        accepted_but_unqualified_s2,0,
        out_of_range,0,
        wrong_way,0,
        harmed_among_rejected,2,0.5
        accepted_but_unqualified_s1_among_rejected,2,0
        accepted_but_unqualified_s2_among_rejected,2,0.5
        out_of_range_among_rejected,2,1
        wrong_way_among_rejected,2,0
