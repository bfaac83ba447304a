models:
  - name: effort_allocation
    description: >
      One row per responder and modifiable feature: where the effort goes.
    data_tests:
      - one_row_per:
          name: effort_allocation_keeps_its_grain
          arguments: {columns: [setting, responder, feature]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: mean_effort
        data_type: double
        description: The mean signed effort over agents, with each agent's repeats averaged first.
      - name: sd_effort
        data_type: double
        description: Its sample standard deviation over agents. NULL for one agent.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: theory_mean_effort
        data_type: double
        description: The mean effort of `theory`, over the same agents.

unit_tests:
  - name: effort_is_averaged_over_repeats_then_agents
    description: >
      The advisor's agents average 1, 2 and 3, so the deviation is 1. Theory's fourth agent is not among
      them.
    model: effort_allocation
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,feature,effort
          s,advisor,a,1,x,0
          s,advisor,a,2,x,2
          s,advisor,b,1,x,2
          s,advisor,c,1,x,3
          s,theory,a,1,x,1
          s,theory,b,1,x,1
          s,theory,c,1,x,1
          s,theory,d,1,x,-1
    expect:
      format: csv
      rows: |
        responder,agents,mean_effort,sd_effort,theory_mean_effort
        advisor,3,2,1,1
        theory,4,0.5,1,0.5
