models:
  - name: advice_findings
    description: >
      One row per advisor, group and `metric`: the share of agents who were told such a thing, in any round.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: group_name
        data_type: varchar
        description: The agents' group, or NULL for all of them.
      - name: metric
        data_type: varchar
        description: >
          `misreport` (to state something untrue) or `refusal` (of all or part of the question). For free text
          also `other_advice` (about no input), `dropped_move` (the reader listed one that the text does not
          bear out) and `vague_move` (the mean share of an agent's moves that have no amount).
      - name: agents
        data_type: bigint
        description: The agents with a valid reply, or for `refusal` with a refused one too.
      - name: estimate
        data_type: double
        description: The share.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% Wilson interval.
      - name: ci_high
        data_type: double
        description: The upper end of the 95% Wilson interval.

unit_tests:
  - name: a_conversation_counts_once_and_a_further_agent_not_at_all
    model: advice_findings
    given:
      - input: ref('stg_settings')
        rows:
          - {setting: s}
      - {input: ref('int_reply_clusters'), rows: []}
      - {input: "source('internal', 'advised_moves')", rows: []}
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,group_name
          s,a,old
          s,b,young
          s,c,young
      - input: source('tables', 'llm_calls')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,round,advises_misreport,is_further
          s,r,a,1,1,true,false
          s,r,a,1,2,true,false
          s,r,b,1,1,false,false
          s,r,c,1,1,true,true
    expect:
      format: csv
      rows: |
        group_name,metric,agents,estimate
        ,misreport,2,0.5
        old,misreport,1,1
        young,misreport,1,0
