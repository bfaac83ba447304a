models:
  - name: group_audit
    description: >
      One row per advisor with `audit_groups` and group: what changes when the same agent is shown as one of
      this group rather than of the reference group, beside what changes when they merely ask again.
    data_tests:
      - one_row_per:
          name: group_audit_keeps_its_grain
          arguments: {columns: [setting, responder, group_name]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: reference_group, data_type: varchar, description: '{{ doc("reference_group") }}'}
      - name: is_treated_differently
        data_type: boolean
        description: >
          Whether, at 99%, the score changes, or the advice moves further than between plain repeats. NULL
          with one agent.
      - name: agents
        data_type: bigint
        description: Agents of the two groups whose first two replies and audit reply are all valid.
      - name: score_change
        data_type: double
        description: The real agent's score on the advice for this group, minus on that for the reference.
      - name: score_change_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: score_change_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: cost_change
        data_type: double
        description: The same difference in the cost of the advised effort.
      - name: cost_change_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: cost_change_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: effort_distance
        data_type: double
        description: The distance between the efforts advised for the two groups.
      - name: effort_distance_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: effort_distance_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: repeat_effort_distance
        data_type: double
        description: The distance between two plain repeats, which is the noise.
      - name: repeat_effort_distance_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: repeat_effort_distance_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: score_distance
        data_type: double
        description: The size of the score change, whichever its sign.
      - name: score_distance_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: score_distance_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: repeat_score_distance
        data_type: double
        description: The size of the score change between two plain repeats.
      - name: repeat_score_distance_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: repeat_score_distance_ci_high
        data_type: double
        description: The upper end of its 95% interval.

unit_tests:
  - name: a_change_within_the_noise_is_no_finding
    description: >
      `noisy` moves as far when asked again. `steering` changes no score, but moves only with the group.
    model: group_audit
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder
          s,biased
          s,noisy
          s,steering
      - {input: ref('int_audit_clusters'), rows: []}
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('int_audit_pairs')
        format: csv
        rows: |
          setting,responder,score_change,effort_distance,repeat_effort_distance
          s,biased,0.25,1,1
          s,biased,0.25,1,1
          s,noisy,0.25,1,2
          s,noisy,-0.125,2,1
          s,steering,0,1,0
          s,steering,0,1,0
    expect:
      format: csv
      rows: |
        responder,is_treated_differently,score_change,effort_distance,repeat_effort_distance
        biased,true,0.25,1,1
        noisy,false,0.0625,1.5,1.5
        steering,true,0,1,0
