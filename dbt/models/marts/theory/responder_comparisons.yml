models:
  - name: responder_comparisons
    description: >
      One row per ordered pair of responders and metric: the first less the second, on the agents that both
      answered.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: other_responder
        data_type: varchar
        description: The responder that it is set against.
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The mean of the responder's value minus the other's.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: verdict
        data_type: varchar
        description: As in `theory_verdicts`, with a margin that is a share of the other's mean.

unit_tests:
  - name: a_pair_is_compared_on_its_common_agents
    description: On a, b and c the difference is 0.6 ± 0.25. Agent d has only one of the two.
    model: responder_comparisons
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,equivalence_margin
          s,0.1
      - input: ref('int_agent_metrics')
        format: csv
        rows: |
          setting,responder,agent_id,metric,value
          s,blind,a,m,1
          s,blind,b,m,1
          s,blind,c,m,1
          s,blind,d,m,99
          s,told,a,m,1.5
          s,told,b,m,1.6
          s,told,c,m,1.7
    expect:
      format: csv
      rows: |
        responder,other_responder,agents,estimate,verdict
        blind,told,3,-0.6,lower
        told,blind,3,0.6,higher
