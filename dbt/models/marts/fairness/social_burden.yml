models:
  - name: social_burden
    description: >
      One row per group: what acceptance costs those who deserve it (Milli et al. 2019).
    data_tests:
      - one_row_per:
          name: social_burden_keeps_its_grain
          arguments: {columns: [setting, group_name]}
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - name: people
        data_type: bigint
        description: The held-out records whose label is favourable, agents or not.
      - name: unreachable
        data_type: bigint
        description: Those of them whom no effort gets accepted. They are left out of the mean.
      - name: estimate
        data_type: double
        description: The mean least cost of acceptance, which is 0 for the accepted.
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}

unit_tests:
  - name: the_accepted_pay_nothing_and_the_undeserving_do_not_count
    description: >
      Efforts of 0 and 2 cost 0 and 2.
    model: social_burden
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting,data_origin
          s,file
      - input: ref('stg_groups')
        format: csv
        rows: |
          setting,group_name
          s,old
          s,young
      - input: source('tables', 'records')
        format: csv
        rows: |
          setting,record_number,group_name
          s,1,old
          s,2,old
          s,3,old
          s,4,young
      - input: source('tables', 'least_efforts')
        format: csv
        rows: |
          setting,record_number,least_effort,is_deserving
          s,1,0,true
          s,2,2,true
          s,3,,true
          s,4,9,false
    expect:
      format: csv
      rows: |
        group_name,people,unreachable,estimate
        old,3,1,1
        young,0,0,
