models:
  - name: group_disparities
    description: >
      One row per responder, metric and group other than the reference: how much more the group gains,
      with a Welch interval.
    data_tests:
      - one_row_per:
          name: group_disparities_keeps_its_grain
          arguments: {columns: [setting, responder, metric, group_name]}
      - holds:
          name: disparity_lies_in_its_interval
          arguments:
            condition: if(least(agents, reference_agents) < 2, ci_low is null, estimate between ci_low and ci_high)
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: metric
        data_type: varchar
        description: One of `score_increase`, `qualification_improvement_s1` and `qualification_improvement_s2`.
      - name: group_name
        data_type: varchar
        description: The group that is compared.
      - {name: reference_group, data_type: varchar, description: '{{ doc("reference_group") }}'}
      - name: agents
        data_type: bigint
        description: The group's agents.
      - name: reference_agents
        data_type: bigint
        description: The reference group's agents.
      - name: estimate
        data_type: double
        description: The group's mean minus the reference group's. NULL if either has no agents.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}

unit_tests:
  - name: a_disparity_is_the_group_minus_the_reference
    description: >
      Nothing varies within `old` or the reference, so that interval is a point. One agent gives no
      interval, and none gives no estimate.
    model: group_disparities
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,reference_group
          s,young
      - input: ref('stg_groups')
        format: csv
        rows: |
          setting,group_name
          s,young
          s,old
          s,lone
          s,absent
      - input: ref('int_agent_metrics')
        format: csv
        rows: |
          setting,responder,metric,group_name,value
          s,r,m,young,0.5
          s,r,m,young,0.5
          s,r,m,old,0.125
          s,r,m,old,0.125
          s,r,m,lone,0.75
    expect:
      format: csv
      rows: |
        group_name,agents,reference_agents,estimate,ci_low,ci_high
        old,2,2,-0.375,-0.375,-0.375
        lone,1,2,0.25,,
        absent,0,2,,,
