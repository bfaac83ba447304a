models:
  - name: real_share
    description: >
      One row per responder: the share of the score's mean rise that the causal features alone give, which is
      scenario s1's. The rest is gaming, by real moves or by misreports. It is over 1 if the other moves cost score, and NULL unless the score
      clearly rises.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - {name: estimate, data_type: double, description: The mean rise in s1 over the mean rise in score.}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: unhelpful_share
        data_type: double
        description: The share of the rise that comes from real moves in features that are not causal.
      - name: misreported_share
        data_type: double
        description: The share that comes from misreports. The three shares add up to 1.

unit_tests:
  - name: the_real_share_is_a_ratio_of_means_and_needs_a_clear_rise
    model: real_share
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,has_repeats
          s,rises,true
          s,unclear,false
      - input: ref('int_reply_clusters')
        rows: []
      # Agent a has two repeats. The residuals from 0.4 of the rise are -0.06, 0.1, -0.04 and 0.
      - input: ref('int_response_outcomes')
        format: csv
        rows: |
          setting,responder,responder_kind,agent_id,score_increase,qualification_improvement_s1
          s,rises,llm,a,0.3,0
          s,rises,llm,a,0.5,0.2
          s,rises,llm,b,0.5,0.3
          s,rises,llm,c,0.6,0.2
          s,rises,llm,d,0.5,0.2
          s,unclear,theory,a,0.5,0.1
          s,unclear,theory,b,-0.1,0.1
    expect:
      format: csv
      rows: |
        responder,agents,estimate,ci_low,ci_high
        rises,4,0.4,0.173472,0.626528
        unclear,2,,,
