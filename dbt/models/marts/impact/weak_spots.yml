models:
  - name: weak_spots
    description: >
      One row per lever: how many of the rejected get in by moving it alone, within its bounds and direction,
      and its reach or the effort limit.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
      - {name: is_causal, data_type: boolean, description: '{{ doc("is_causal") }}'}
      - name: rejected
        data_type: bigint
        description: The people of the population whom the policy rejects.
      - name: admitted
        data_type: bigint
        description: Those of them who get in by this lever alone, less those who would be caught.
      - name: share_admitted
        data_type: double
        description: Their share of the rejected.
      - name: share_admitted_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: share_admitted_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: median_move
        data_type: double
        description: >
          Their median least move, signed, in the feature's own units or levels. NULL for categories.
      - name: median_move_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: median_move_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: typical_before
        data_type: double
        description: Where a typical one starts, as in `move_summaries`.
      - {name: typical_after, data_type: double, description: Where that same move ends.}
      - {name: text_before, data_type: varchar, description: The first in words.}
      - {name: text_after, data_type: varchar, description: The second in words.}
      - name: bad_rate
        data_type: double
        description: The expected share of unfavourable outcomes among them, after the move.
      - name: bad_rate_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: bad_rate_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: bad_rate_if_none_causal
        data_type: double
        description: The same if the move changed nothing real.
      - name: exposure
        data_type: double
        description: With `money`, what they would add to the exposure, for each 1,000 applicants.
      - name: exposure_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: exposure_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: loss
        data_type: double
        description: What they would add to the loss.
      - name: loss_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: loss_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: profit
        data_type: double
        description: What they would add to the profit.
      - name: profit_ci_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: profit_ci_high
        data_type: double
        description: The upper end of its 95% interval.
      - {name: money_unit, data_type: varchar, description: '{{ doc("money_unit") }}'}

unit_tests:
  - name: shares_are_of_the_rejected
    model: weak_spots
    given:
      - input: ref('stg_settings')
        format: csv
        rows: |
          setting
          s
      - input: source('tables', 'features')
        format: csv
        rows: |
          setting,feature,is_causal,is_categorical
          s,debt,true,false
          s,pay,false,false
          s,age,,false
      - input: source('internal', 'population')
        format: csv
        rows: |
          setting,record_number,is_accepted,label_before
          s,1,false,0
          s,2,false,0
          s,3,false,0
          s,4,false,1
          s,5,true,1
      - input: source('internal', 'single_moves')
        format: csv
        rows: |
          setting,feature,record_number,value_before,value_after,label_after
          s,debt,1,9,3,0.25
          s,debt,2,7,4,0.25
          s,debt,3,5,4,0.25
    expect:
      format: csv
      rows: |
        feature,rejected,share_admitted,median_move,text_before,text_after,bad_rate,bad_rate_if_none_causal
        debt,4,0.75,-3,7,4,0.75,1
        pay,4,0,,,,,

  - name: a_person_gets_in_if_one_of_their_rows_does
    model: weak_spots
    given:
      - input: ref('stg_settings')
        rows:
          - {setting: s}
      - input: source('tables', 'features')
        rows:
          - {setting: s, feature: debt, is_causal: true, is_categorical: false}
      - input: source('internal', 'population')
        format: csv
        rows: |
          setting,record_number,person_identity,is_accepted,label_before
          s,1,7,false,0
          s,2,7,false,0
          s,3,8,false,0
          s,4,8,false,0
          s,5,8,false,0
      - input: source('internal', 'single_moves')
        format: csv
        rows: |
          setting,feature,record_number,value_before,value_after,label_after
          s,debt,1,9,3,0.25
          s,debt,3,7,4,0.25
          s,debt,4,5,4,0.25
    expect:
      rows:
        - {rejected: 2, admitted: 2, share_admitted: 0.6}
