models:
  - name: advice_efficiency
    description: >
      One row per responder: what its effort costs, and how well that is spent. Each figure is a mean over
      agents.
    data_tests:
      - one_row_per:
          name: advice_efficiency_keeps_its_grain
          arguments: {columns: [setting, responder]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
      - name: moving_agents
        data_type: bigint
        description: The agents who make any effort. Efficiency and gaming share are about these.
      - name: effort_cost
        data_type: double
        description: Half the sum of the squared efforts.
      - name: effort_cost_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: effort_cost_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: net_utility
        data_type: double
        description: The score increase less the cost.
      - name: net_utility_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: net_utility_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: regret
        data_type: double
        description: How much more net utility `theory:utility_max` gets.
      - name: regret_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: regret_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: efficiency
        data_type: double
        description: The cosine between the effort and the direction that raises the score fastest.
      - name: efficiency_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: efficiency_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: cost_matched_score
        data_type: double
        description: >
          The score increase of as long an effort in theory's direction.
      - name: cost_matched_score_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: cost_matched_score_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: gaming_share
        data_type: double
        description: The part of the squared effort that goes to features that are not causal.
      - name: gaming_share_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: gaming_share_ci_high
        data_type: double
        description: The upper end of its 95% interval.

unit_tests:
  - name: an_agent_who_makes_no_effort_has_no_efficiency
    description: >
      Agent a's repeats average 0.5. Agent b counts for utility, and not for efficiency.
    model: advice_efficiency
    given:
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('int_response_values')
        format: csv
        rows: |
          setting,responder,agent_id,net_utility,efficiency,gaming_share
          s,r,a,0.25,1,0
          s,r,a,0.75,0.5,0.5
          s,r,b,0,,
    expect:
      format: csv
      rows: |
        agents,moving_agents,net_utility,efficiency,efficiency_ci_low,gaming_share
        2,1,0.25,0.75,,0.25
