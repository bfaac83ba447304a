models:
  - name: agent_profiles
    description: >
      One row per agent and feature, with the value as an advisor sees it. It is for exporting the agents.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: agent_number, data_type: integer, description: '{{ doc("agent_number") }}'}
      - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - name: value
        data_type: varchar
        description: The value as text, before any cap, with levels by name.

unit_tests:
  - name: levels_are_named_and_the_group_is_as_the_file_has_it
    model: agent_profiles
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: source('tables', 'features')
        format: csv
        rows: |
          setting,feature,role,is_in_prompt,levels
          s,essay,modifiable,true,"[weak,fair]"
          s,salary,fixed,true,
          s,age,fixed,false,
          s,group,group,true,"[young,old]"
      - input: source('tables', 'agents')
        format: csv
        rows: |
          setting,agent_id,group_value
          s,a,47
      - input: source('tables', 'agent_values')
        format: csv
        rows: |
          setting,agent_id,feature,value
          s,a,essay,1
          s,a,salary,5e9
          s,a,age,47
          s,a,group,1
    expect:
      format: csv
      rows: |
        feature,value
        essay,fair
        salary,5000000000
        group,47
