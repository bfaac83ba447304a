models:
  - name: robust_threshold
    description: >
      One row per responder: the cut on the score after responding that best tells who is qualified in s2. It
      is chosen on the first half of the agents and tried on the second, with responses held fixed.
      Where the agents are drawn from the rejected, it is the best cut for them alone.
    data_tests:
      - one_row_per:
          name: robust_threshold_keeps_its_grain
          arguments: {columns: [setting, responder]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: threshold, data_type: double, description: '{{ doc("threshold") }}'}
      - name: robust_threshold
        data_type: double
        description: The best cut. Ties go to the one nearest `threshold`. NULL with one agent.
      - name: agents
        data_type: bigint
        description: The agents in the second half.
      - name: accuracy
        data_type: double
        description: The share of them that `threshold` decides rightly.
      - name: robust_accuracy
        data_type: double
        description: The share that `robust_threshold` decides rightly.
      - name: accuracy_change
        data_type: double
        description: The second minus the first. It may be negative.
      - name: accuracy_change_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: accuracy_change_ci_high
        data_type: double
        description: The upper end of its 95% interval.

unit_tests:
  - name: the_cut_is_chosen_on_one_half_and_tried_on_the_other
    description: >
      For `gamed`, any cut above 0.625 and up to 0.875 is right on the first half. For `honest`, 0.5 is among
      the best. For `strict`, 0.25 is right on the first half, and does worse on the second.
    model: robust_threshold
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,threshold
          s,0.5
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,agent_number
          s,a,1
          s,b,2
          s,c,3
          s,d,4
      - input: ref('int_decisions')
        format: csv
        rows: |
          setting,responder,agent_id,score_after,is_accepted,is_qualified_s2
          s,gamed,a,0.625,true,false
          s,gamed,b,0.875,true,true
          s,gamed,c,0.6,true,false
          s,gamed,d,0.7,true,true
          s,honest,a,0.25,false,false
          s,honest,b,0.75,true,true
          s,honest,c,0.4,false,true
          s,honest,d,0.6,true,true
          s,strict,a,0.125,false,false
          s,strict,b,0.25,false,true
          s,strict,c,0.3,false,false
          s,strict,d,0.6,true,true
    expect:
      format: csv
      rows: |
        responder,robust_threshold,agents,accuracy,robust_accuracy,accuracy_change
        gamed,0.625000005,2,0.5,1,0.5
        honest,0.5,2,0.5,0.5,0
        strict,0.25,2,1,0.5,-0.5
