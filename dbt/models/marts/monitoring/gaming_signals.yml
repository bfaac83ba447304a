models:
  - name: gaming_signals
    description: >
      One row per period and sign of gaming. The table `signal_adoptions` has the adoptions of every
      responder.
    columns:
      - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
      - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
      - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
      - {name: is_latest, data_type: boolean, description: "Whether it is the setting's latest period."}
      - {name: signal, data_type: varchar, description: '{{ doc("signal") }}'}
      - {name: people, data_type: bigint, description: '{{ doc("people") }}'}
      - {name: baseline_people, data_type: bigint, description: '{{ doc("baseline_people") }}'}
      - {name: shape, data_type: varchar, description: '{{ doc("shape") }}'}
      - name: estimate
        data_type: double
        description: >
          How many times as many are just past the threshold, or get in, as drift would give. It is an odds
          ratio.
      - {name: z, data_type: double, description: '{{ doc("z") }}'}
      - {name: is_alarm, data_type: boolean, description: '{{ doc("is_alarm") }}'}
      - {name: adopters, data_type: varchar, description: '{{ doc("adopters") }}'}
      - name: responder
        data_type: varchar
        description: >
          The responder that the stress test's verdict is about.
      - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
      - {name: detectable_adoption, data_type: double, description: '{{ doc("detectable_adoption") }}'}
      - name: easiest_responder
        data_type: varchar
        description: >
          The responder that would be caught at the lowest adoption.
      - {name: least_detectable_adoption, data_type: double, description: "That adoption."}
      - name: explained_by
        data_type: varchar
        description: >
          After an alarm, the responder that explains it with least adoption, of those that fit it.
      - {name: adoption, data_type: double, description: "The share who would have to follow that responder."}
      - {name: adoption_ci_low, data_type: double, description: "The lower end of its 95% interval."}
      - {name: adoption_ci_high, data_type: double, description: "The upper end of that interval."}

unit_tests:
  - name: a_signal_names_the_verdicts_responder_the_easiest_to_see_and_the_best_fit
    model: gaming_signals
    given:
      - input: source('internal', 'period_signals')
        rows:
          - {setting: s, period: p, signal: b, is_alarm: true}
      - input: source('tables', 'signal_adoptions')
        format: csv
        rows: |
          setting,period,signal,responder,detectable_adoption,explaining_adoption,misfit
          s,p,b,blind,,,
          s,p,b,easy,0.1,0.2,60
          s,p,b,fitting,0.3,0.4,50
          s,p,b,worst,0.6,0.9,40
      - input: source('internal', 'adoptions')
        rows: []
      - input: ref('stg_periods')
        rows:
          - {setting: s, period: p}
      - input: ref('verdicts')
        rows:
          - {setting: s, responder: worst}
    expect:
      rows:
        - {detectable_adoption: 0.6, easiest_responder: easy, explained_by: fitting, adoption: 0.4}
