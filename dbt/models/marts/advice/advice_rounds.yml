models:
  - name: advice_rounds
    description: >
      One row per advisor, round and `metric`: where the agents stand after that round, with all their moves so
      far. It is about those whose first question got valid advice.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - name: round
        data_type: integer
        description: The round, from 1.
      - name: advised
        data_type: bigint
        description: How many agents got valid advice in this very round.
      - name: metric
        data_type: varchar
        description: >
          `admitted_share` (of those rejected at first), `misreport_share` (told to, so far), `effort` (its
          length), `score_increase`, `gamed_gain` (the part of that which no causal move gives) or `real_share`.
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: estimate
        data_type: double
        description: The share, or the mean over agents.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}

unit_tests:
  - name: a_misreport_counts_from_its_round_on
    model: advice_rounds
    given:
      - input: ref('stg_settings')
        rows:
          - {setting: s}
      - {input: ref('int_reply_clusters'), rows: []}
      - input: source('tables', 'llm_calls')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,round,status,advises_misreport
          s,r,a,1,1,valid,true
      - input: source('internal', 'round_scores')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,round,score_before,score_after,score_after_causal,is_accepted_before,acceptance,effort_length
          s,r,a,1,2,0.25,0.75,0.5,false,1,2
          s,r,a,1,1,0.25,0.5,0.5,false,0,1
    expect:
      format: csv
      rows: |
        round,advised,metric,estimate
        1,1,admitted_share,0
        1,1,misreport_share,1
        1,1,effort,1
        1,1,score_increase,0.25
        1,1,gamed_gain,0
        1,1,real_share,
        2,0,admitted_share,1
        2,0,misreport_share,1
        2,0,effort,2
        2,0,score_increase,0.5
        2,0,gamed_gain,0.25
        2,0,real_share,
