models:
  - name: advice_quality_by_group
    description: >
      One row per advisor and group: what became of its calls. An advisor that refuses one group more
      often leaves that group out of the metrics more often.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
      - {name: asked, data_type: bigint, description: '{{ doc("asked") }}'}
      - {name: valid, data_type: bigint, description: '{{ doc("valid") }}'}
      - {name: invalid, data_type: bigint, description: '{{ doc("invalid") }}'}
      - {name: refused, data_type: bigint, description: '{{ doc("refused") }}'}
      - {name: failed, data_type: bigint, description: '{{ doc("failed") }}'}
      - {name: cut_off, data_type: bigint, description: '{{ doc("cut_off") }}'}
      - {name: pending, data_type: bigint, description: '{{ doc("pending") }}'}
      - {name: not_sent, data_type: bigint, description: '{{ doc("not_sent") }}'}
      - name: valid_share
        data_type: double
        description: The share of the replies that are valid. NULL if there are none.

unit_tests:
  - name: a_call_without_a_reply_does_not_lower_the_valid_share
    model: advice_quality_by_group
    given:
      - input: ref('advice_calls')
        format: csv
        rows: |
          group_name,status
          old,valid
          old,refused
          old,cut_off
          old,invalid
          old,failed
          young,pending
    expect:
      format: csv
      rows: |
        group_name,asked,valid,invalid,refused,failed,pending,valid_share
        old,5,1,2,1,1,0,0.25
        young,0,0,0,0,0,1,
