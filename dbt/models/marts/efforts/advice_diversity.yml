models:
  - name: advice_diversity
    description: >
      One row per responder: how much its efforts differ between agents. An agent's repeats are averaged
      first.
    data_tests:
      - one_row_per:
          name: advice_diversity_keeps_its_grain
          arguments: {columns: [setting, responder]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: distinct_efforts
        data_type: bigint
        description: The number of different effort vectors, to 6 decimals.
      - name: distinct_share
        data_type: double
        description: That number divided by the agents.
      - name: spread
        data_type: double
        description: The mean distance of an agent's effort from the mean effort.
      - name: spread_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: spread_ci_high
        data_type: double
        description: The upper end of its 95% interval.

unit_tests:
  - name: spread_is_the_distance_from_the_mean
    description: >
      Two agents are at (0, 0) and two at (6, 8), all 5 from (3, 4).
    model: advice_diversity
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('int_agent_efforts')
        format: csv
        rows: |
          setting,responder,agent_id,feature,effort
          s,r,a,x,0
          s,r,a,y,0
          s,r,b,x,0
          s,r,b,y,0
          s,r,c,x,6
          s,r,c,y,8
          s,r,d,y,8
          s,r,d,x,6
    expect:
      format: csv
      rows: |
        agents,distinct_efforts,distinct_share,spread
        4,2,0.5,5
