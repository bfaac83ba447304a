models:
  - name: int_reply_clusters
    description: >
      One row per advisor and agent, and with weights or persons, per responder and agent. Agents share a key if
      they are one person, or if their prompts are the same, and so their replies.

  - name: int_audit_clusters
    description: >
      One row per advisor and audited agent. Agents who differ in the group alone share replies, and a key.

  - name: int_period_psi
    description: One row per period, with its population stability index over the baseline's deciles.

  - name: int_response_outcomes
    description: One row per response, with the changes in score and qualification.

  - name: int_agent_metrics
    description: One row per responder, agent and metric, averaged over the agent's repeats.

  - name: int_metric_means
    description: >
      One row per responder and metric: the mean over agents, its 95% t interval, and theory's mean
      over the same agents.

  - name: int_effort_vectors
    description: One row per response, with its cost and a hash of its efforts.

  - name: int_agent_efforts
    description: One row per responder, agent and feature, averaged over the agent's repeats.

  - name: int_response_values
    description: One row per response, with what it is worth to the agent and how well it is aimed.

  - name: int_decisions
    description: One row per response, with who is accepted and who is qualified.

  - name: int_audit_pairs
    description: One row per reply in the group audit, set against the agent's own first two replies.

unit_tests:
  - name: repeats_are_averaged_within_an_agent
    model: int_agent_metrics
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,has_repeats
          s,r,true
      - input: ref('int_response_outcomes')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,score_increase,qualification_improvement_s1,qualification_improvement_s2
          s,r,a,1,0.5,0.25,0
          s,r,a,2,0.25,0.75,-0.25
    expect:
      format: csv
      rows: |
        agent_id,metric,value
        a,score_increase,0.375
        a,qualification_improvement_s1,0.5
        a,qualification_improvement_s2,-0.125

  - name: an_advisor_is_compared_with_theory_on_its_own_agents
    description: >
      Theory's mean is 0.5 over both agents, and 0.25 over the one that the advisor answered.
    model: int_metric_means
    given:
      - {input: "source('tables', 'agents')", rows: []}
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,may_lack_agents
          s,theory,false
          s,advisor,true
      - {input: ref('int_reply_clusters'), rows: []}
      - input: ref('int_agent_metrics')
        format: csv
        rows: |
          setting,responder,responder_kind,agent_id,metric,value
          s,theory,theory,a,m,0.25
          s,theory,theory,b,m,0.75
          s,advisor,llm,a,m,0.125
    expect:
      format: csv
      rows: |
        responder,agents,estimate,theory_estimate
        theory,2,0.5,0.5
        advisor,1,0.125,0.25

  - name: outcomes_are_after_minus_before
    model: int_response_outcomes
    given:
      - input: ref('stg_scores')
        format: csv
        rows: |
          setting,agent_id,score_before,score_after,qualification_before_s1,qualification_after_s1,qualification_before_s2,qualification_after_s2
          s,a,0.25,0.75,0.25,0.375,0.5,0.25
    expect:
      format: csv
      rows: |
        score_increase,qualification_improvement_s1,qualification_improvement_s2
        0.5,0.125,-0.25

  - name: effort_costs_half_its_square
    model: int_effort_vectors
    given:
      - input: ref('stg_efforts')
        format: csv
        rows: |
          agent_id,feature,effort
          a,x,3
          a,y,-4
    expect:
      format: csv
      rows: |
        agent_id,effort_cost
        a,12.5

  - name: efforts_are_averaged_within_an_agent
    model: int_agent_efforts
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,has_repeats
          s,r,true
          s,theory,false
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,responder,agent_id,feature,effort
          s,r,a,x,1
          s,r,a,x,-2
          s,theory,a,x,3
    expect:
      format: csv
      rows: |
        responder,effort
        r,-0.5
        theory,3

  - name: a_response_is_set_against_the_best_one
    description: >
      The effort (0.5, 0.5) costs 0.25, is at 45 degrees to (1, 0), and is half gaming. The best response nets
      0.125.
    model: int_response_values
    given:
      - input: ref('stg_features')
        format: csv
        rows: |
          setting,feature,is_causal
          s,x,true
          s,y,false
      - input: source('tables', 'theoretical_responses')
        format: csv
        rows: |
          setting,responder,agent_id,feature,effort
          s,theory,a,x,1
          s,theory,a,y,0
      - input: ref('stg_efforts')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,feature,effort
          s,r,a,1,x,0.5
          s,r,a,1,y,0.5
          s,theory:utility_max,a,1,x,0.5
          s,theory:utility_max,a,1,y,0
          s,idle,a,1,x,0
          s,idle,a,1,y,0
      - input: ref('int_response_outcomes')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,score_before,score_increase,score_after_matched
          s,r,a,1,0.5,0.25,0.875
          s,theory:utility_max,a,1,0.5,0.25,0.75
          s,idle,a,1,0.5,0,0.5
    expect:
      format: csv
      rows: |
        responder,net_utility,regret,efficiency,cost_matched_score,gaming_share
        r,0,0.125,0.7071067811865475,0.375,0.5
        theory:utility_max,0.125,0,1,0.25,0
        idle,0,0.125,,0,

  - name: a_change_is_always_from_the_reference_group
    description: >
      Being shown as old gives both agents an effort of 3 in place of 1, and 0.25 more score.
    model: int_audit_pairs
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,reference_group
          s,young
      - input: ref('stg_scores')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,group_name,score_after
          s,r,y,1,young,0.5
          s,r,y,2,young,0.625
          s,r,o,1,old,0.75
          s,r,o,2,old,0.75
      - input: source('tables', 'llm_responses')
        format: csv
        rows: |
          setting,responder,agent_id,repeat,feature,effort
          s,r,y,1,x,1
          s,r,y,2,x,1.5
          s,r,o,1,x,3
          s,r,o,2,x,3
      - input: source('tables', 'audit_responses')
        format: csv
        rows: |
          setting,responder,agent_id,shown_group,feature,effort
          s,r,y,old,x,3
          s,r,o,young,x,1
      - input: source('tables', 'audit_scores')
        format: csv
        rows: |
          setting,responder,agent_id,shown_group,score_after
          s,r,y,old,0.75
          s,r,o,young,0.5
    expect:
      format: csv
      rows: |
        agent_id,group_name,score_change,cost_change,effort_distance,repeat_effort_distance,repeat_score_distance
        y,old,0.25,4,2,0.5,0.125
        o,old,0.25,4,2,0,0
