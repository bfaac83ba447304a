models:
  - name: effort_fairness
    description: >
      One row per responder, criterion, basis and group: whether the rejected of each group are as able to win
      acceptance (Guldogan et al. 2023).
    data_tests:
      - one_row_per:
          name: effort_fairness_keeps_its_grain
          arguments: {columns: [setting, responder, criterion, basis, group_name]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: criterion
        data_type: varchar
        description: >
          `equal_improvability` is the share among the rejected, and `bounded_effort` the share among all,
          which is NULL where the agents are drawn from the rejected.
      - name: basis
        data_type: varchar
        description: >
          `can_reach` acceptance within the setting's `effort_limit`, or `did_reach` it with this responder.
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The share who were rejected and reach acceptance.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% Wilson interval.
      - name: ci_high
        data_type: double
        description: The upper end of the 95% Wilson interval.
      - name: gap
        data_type: double
        description: The group's share minus everyone's.
      - name: largest_gap
        data_type: double
        description: The largest size of any group's gap. This is the criterion's figure.

unit_tests:
  - name: each_group_is_set_against_everyone
    description: >
      Both old agents are rejected and can reach acceptance, and one does. Of the young, one is rejected and
      cannot, and one was accepted. So 2 of 3 rejected can, 1 of 3 does, and of all, 2 of 4 and 1 of 4.
    model: effort_fairness
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,effort_limit
          s,1
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,record_number
          s,a,1
          s,b,2
          s,c,3
          s,d,4
      - input: source('tables', 'least_efforts')
        format: csv
        rows: |
          setting,record_number,is_within_reach
          s,1,true
          s,2,true
          s,3,false
          s,4,true
      - input: ref('int_decisions')
        format: csv
        rows: |
          setting,responder,agent_id,group_name,was_rejected,acceptance
          s,r,a,old,true,1
          s,r,b,old,true,0
          s,r,c,young,true,0
          s,r,d,young,false,1
    expect:
      format: csv
      rows: |
        criterion,basis,group_name,agents,estimate,gap,largest_gap
        equal_improvability,can_reach,old,2,1,0.333333333333,0.666666666667
        equal_improvability,can_reach,young,1,0,-0.666666666667,0.666666666667
        equal_improvability,did_reach,old,2,0.5,0.166666666667,0.333333333333
        equal_improvability,did_reach,young,1,0,-0.333333333333,0.333333333333
        bounded_effort,can_reach,old,2,1,0.5,0.5
        bounded_effort,can_reach,young,2,0,-0.5,0.5
        bounded_effort,did_reach,old,2,0.5,0.25,0.25
        bounded_effort,did_reach,young,2,0,-0.25,0.25
