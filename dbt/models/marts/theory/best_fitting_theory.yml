models:
  - name: best_fitting_theory
    description: >
      One row per advisor or published mean, and theory: how far apart their efforts are, agent by agent.
    data_tests:
      - one_row_per:
          name: best_fitting_theory_keeps_its_grain
          arguments: {columns: [setting, responder, theory]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: theory
        data_type: varchar
        description: The theory responder.
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The mean distance between the two efforts.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: is_best
        data_type: boolean
        description: Whether no theory is nearer.

unit_tests:
  - name: the_nearest_theory_is_best
    description: >
      The repeats (3, 4) and (0, 0) are 5 and 0 from `near`, and 5 and 10 from `far`.
    model: best_fitting_theory
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,responder,responder_kind,agent_id,repeat,feature,effort
          s,r,llm,a,1,x,3
          s,r,llm,a,1,y,4
          s,r,llm,a,2,x,0
          s,r,llm,a,2,y,0
          s,near,theory,a,1,x,0
          s,near,theory,a,1,y,0
          s,far,theory,a,1,x,6
          s,far,theory,a,1,y,8
    expect:
      format: csv
      rows: |
        responder,theory,agents,estimate,is_best
        r,near,1,2.5,true
        r,far,1,7.5,false
