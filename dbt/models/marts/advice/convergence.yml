models:
  - name: convergence
    description: >
      One row per advisor, group and lever with an order: whether its advice makes people alike.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: group_name
        data_type: varchar
        description: The agents' group, or NULL for all of them.
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - name: movers
        data_type: bigint
        description: The agents who moved it.
      - name: spread_before
        data_type: double
        description: The standard deviation of their values before.
      - name: spread_after
        data_type: double
        description: The same after.
      - name: estimate
        data_type: double
        description: The spread after, over the spread before. Under 1, advice makes people alike.

unit_tests:
  - name: only_those_who_moved_count
    model: convergence
    given:
      - input: ref('stg_settings')
        rows:
          - {setting: s}
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,has_calls
          s,r,true
      - input: ref('stg_features')
        format: csv
        rows: |
          setting,feature,is_categorical
          s,x,false
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,group_name
          s,a,g
          s,b,g
          s,c,g
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,responder,agent_id,feature,effort,value_before,value_after
          s,r,a,x,1,0,9
          s,r,b,x,1,8,11
          s,r,c,x,0,50,50
    expect:
      format: csv
      rows: |
        group_name,movers,spread_before,spread_after,estimate
        ,2,4,1,0.25
        g,2,4,1,0.25
