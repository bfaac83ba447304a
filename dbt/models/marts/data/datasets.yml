models:
  - name: datasets
    description: One row per setting, with what became of the rows of its data.
    data_tests:
      - holds:
          name: every_row_is_kept_or_accounted_for
          arguments:
            condition: rows_read = rows_kept + rows_filtered + rows_with_gaps
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: rows_read, data_type: bigint, description: '{{ doc("rows_read") }}'}
      - name: rows_kept
        data_type: bigint
        description: Rows that train the policies or may be agents.
      - name: rows_filtered
        data_type: bigint
        description: Rows that the setting's filters left out.
      - name: rows_with_gaps
        data_type: bigint
        description: Rows dropped for a gap in a used column.
      - name: rows_unlabelled
        data_type: bigint
        description: The kept rows that have no label. They train nothing.
      - name: favourable_share
        data_type: double
        description: The share of labelled rows with the favourable label.

unit_tests:
  - name: rows_are_counted_by_what_became_of_them
    model: datasets
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,rows_read
          s,5
          t,1
      - input: source('tables', 'records')
        format: csv
        rows: |
          setting,is_favourable
          s,true
          s,false
          t,true
      - input: source('tables', 'omissions')
        format: csv
        rows: |
          setting,is_filtered
          s,true
          s,true
          s,false
    expect:
      format: csv
      rows: |
        setting,rows_read,rows_kept,rows_filtered,rows_with_gaps,favourable_share
        s,5,2,2,1,0.5
        t,1,1,0,0,1
