models:
  - name: dropped_rows
    description: >
      One row per row of data that was left out, with its file, its number and the reason.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: file, data_type: varchar, description: '{{ doc("file") }}'}
      - {name: data_row, data_type: bigint, description: '{{ doc("data_row") }}'}
      - {name: reason, data_type: varchar, description: '{{ doc("reason") }}'}
      - {name: is_filtered, data_type: boolean, description: '{{ doc("is_filtered") }}'}

unit_tests:
  - name: a_dropped_row_says_where_it_is_from
    model: dropped_rows
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
          t,download
      - input: source('tables', 'omissions')
        format: csv
        rows: |
          setting,file,data_row,reason
          t,a.csv,7,gap
    expect:
      format: csv
      rows: |
        data_origin,file,data_row,reason
        download,a.csv,7,gap
