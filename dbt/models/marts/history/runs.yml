models:
  - name: runs
    description: One row per run that published, with what it ran on.
    columns:
      - {name: run_number, data_type: integer, description: '{{ doc("run_number") }}'}
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - {name: triggered_by, data_type: varchar, description: '{{ doc("triggered_by") }}'}
      - name: settings
        data_type: varchar[]
        description: The settings that it selected, by name. `counterplay forget` selects none.
      - name: data_origin
        data_type: varchar
        description: The origins of their data, joined by commas.
      - name: data_fingerprints
        data_type: varchar[]
        description: A digest of the files of each, in the same order.
      - {name: study, data_type: varchar, description: '{{ doc("study") }}'}
      - {name: versions, data_type: varchar, description: '{{ doc("versions") }}'}

unit_tests:
  - name: a_run_has_one_row_and_every_origin
    model: runs
    given:
      - input: source('tables', 'published_runs')
        format: csv
        rows: |
          run_number,run_id
          1,b
          2,a
      - input: source('tables', 'published_datasets')
        format: csv
        rows: |
          run_id,setting,data_origin
          b,s,file
          b,t,file
          a,s,synthetic
          a,t,download
    expect:
      format: csv
      rows: |
        run_number,data_origin
        1,file
        2,"download, synthetic"
