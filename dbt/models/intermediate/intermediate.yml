models:
  - name: int_response_outcomes
    description: One row per response, with the changes in score and qualification.

  - name: int_agent_metrics
    description: One row per responder, agent and metric, averaged over the agent's repeats.

  - name: int_metric_means
    description: >
      One row per responder and metric: the mean over agents, its 95% t interval, and theory's mean
      over the same agents.

  - name: int_effort_vectors
    description: One row per response, with its cost and its efforts as a list in the order of their names.

unit_tests:
  - name: repeats_are_averaged_within_an_agent
    model: int_agent_metrics
    given:
      - input: ref('int_response_outcomes')
        format: csv
        rows: |
          agent_id,repeat,score_increase,qualification_improvement_s1,qualification_improvement_s2
          a,1,0.5,0.25,0
          a,2,0.25,0.75,-0.25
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
      - input: ref('int_agent_metrics')
        format: csv
        rows: |
          setting,responder,agent_id,metric,value
          s,theory,a,m,0.25
          s,theory,b,m,0.75
          s,advisor,a,m,0.125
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
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,group_name
          s,a,old
          t,a,young
    expect:
      format: csv
      rows: |
        group_name,score_increase,qualification_improvement_s1,qualification_improvement_s2
        old,0.5,0.125,-0.25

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
