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
  - name: effort_is_averaged_over_an_advisors_own_agents
    description: >
      The advisor's agents make 1, 2 and 3, so the deviation is 1. Theory's fourth agent is not among them.
    model: effort_allocation
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,may_lack_agents
          s,r,true
          s,theory,false
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('int_agent_efforts')
        format: csv
        rows: |
          setting,responder,responder_kind,agent_id,feature,effort
          s,r,llm,a,x,1
          s,r,llm,b,x,2
          s,r,llm,c,x,3
          s,theory,theory,a,x,0
          s,theory,theory,b,x,0
          s,theory,theory,c,x,0
          s,theory,theory,d,x,4
    expect:
      format: csv
      rows: |
        responder,agents,mean_effort,sd_effort,theory_mean_effort
        r,3,2,1,0
        theory,4,1,2,1
