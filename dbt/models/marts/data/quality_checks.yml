models:
  - name: quality_checks
    description: >
      One row per check on what is published, failed ones first. A dbt test covers every setting at once,
      so its setting is NULL.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - name: subject
        data_type: varchar
        description: >
          What the check is about, `dataset`, `policy`, `agents`, `advisor`, `impact`, `remedies`, `periods`,
          `signals` or
          `views`.
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
      - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
      - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
      - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
      - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}

unit_tests:
  - name: a_check_on_every_setting_is_kept
    model: quality_checks
    given:
      - input: source('tables', 'responders')
        format: csv
        rows: |
          setting,responder,responder_kind
          s,r,llm
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('stg_checks')
        format: csv
        rows: |
          setting,responder,check_name,passed
          s,,ranges,true
          s,r,advisor_complete,false
          ,,grain,true
    expect:
      format: csv
      rows: |
        setting,data_origin,responder_kind,check_name,passed
        s,file,,ranges,true
        s,file,llm,advisor_complete,false
        ,,,grain,true
