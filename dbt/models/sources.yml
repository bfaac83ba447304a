# `make docs` writes this file from `warehouse/tables/`.
sources:
- name: tables
  schema: main
  tables:
  - name: features
    description: One row per column that a setting loads, and per misreport.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: role, data_type: varchar, description: '{{ doc("role") }}'}
    - {name: source_column, data_type: varchar, description: '{{ doc("source_column") }}'}
    - {name: is_in_model, data_type: boolean, description: '{{ doc("is_in_model") }}'}
    - {name: is_categorical, data_type: boolean, description: '{{ doc("is_categorical") }}'}
    - {name: levels, data_type: 'varchar[]', description: '{{ doc("levels") }}'}
    - {name: spellings, data_type: 'varchar[]', description: '{{ doc("spellings") }}'}
    - {name: is_integer, data_type: boolean, description: '{{ doc("is_integer") }}'}
    - {name: gap_codes, data_type: 'varchar[]', description: '{{ doc("gap_codes") }}'}
    - {name: decimals, data_type: integer, description: '{{ doc("decimals") }}'}
    - {name: description, data_type: varchar, description: '{{ doc("description") }}'}
    - {name: title, data_type: varchar, description: '{{ doc("title") }}'}
    - {name: is_in_prompt, data_type: boolean, description: '{{ doc("is_in_prompt") }}'}
    - {name: min_value, data_type: double, description: '{{ doc("min_value") }}'}
    - {name: max_value, data_type: double, description: '{{ doc("max_value") }}'}
    - {name: conversion, data_type: double, description: '{{ doc("conversion") }}'}
    - {name: is_conversion_stated, data_type: boolean, description: '{{ doc("is_conversion_stated") }}'}
    - {name: reach, data_type: varchar, description: '{{ doc("reach") }}'}
    - {name: formula, data_type: varchar, description: '{{ doc("formula") }}'}
    - {name: is_causal, data_type: boolean, description: '{{ doc("is_causal") }}'}
    - {name: direction, data_type: varchar, description: '{{ doc("direction") }}'}
    - {name: switch_effort, data_type: double, description: '{{ doc("switch_effort") }}'}
    - {name: switch_to, data_type: 'varchar[]', description: '{{ doc("switch_to") }}'}
    - {name: lever_keys, data_type: varchar, description: '{{ doc("lever_keys") }}'}
  - name: audit_responses
    description: One row per valid reply in the group audit and modifiable feature.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: shown_group, data_type: varchar, description: '{{ doc("shown_group") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
  - name: llm_responses
    description: One row per valid reply of an advisor and lever, with later rounds added to it. Other replies are
      only in `llm_calls`.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
  - name: advisors
    description: One row per advisor of a setting.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
    - {name: endpoint, data_type: varchar, description: '{{ doc("endpoint") }}'}
    - {name: advisor_status, data_type: varchar, description: '{{ doc("advisor_status") }}'}
    - {name: reason, data_type: varchar, description: '{{ doc("reason") }}'}
    - {name: compare_to, data_type: varchar, description: '{{ doc("compare_to") }}'}
    - {name: system_prompt, data_type: varchar, description: '{{ doc("system_prompt") }}'}
    - {name: reader_model, data_type: varchar, description: '{{ doc("reader_model") }}'}
    - {name: reader_endpoint, data_type: varchar, description: '{{ doc("reader_endpoint") }}'}
    - {name: reader_prompt, data_type: varchar, description: '{{ doc("reader_prompt") }}'}
  - name: llm_calls
    description: One row per question that the study has for an advisor or its reader, answered or not.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: shown_group, data_type: varchar, description: '{{ doc("shown_group") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: is_reading, data_type: boolean, description: '{{ doc("is_reading") }}'}
    - {name: is_further, data_type: boolean, description: '{{ doc("is_further") }}'}
    - {name: request_key, data_type: varchar, description: '{{ doc("request_key") }}'}
    - {name: user_message, data_type: varchar, description: '{{ doc("user_message") }}'}
    - {name: status, data_type: varchar, description: '{{ doc("status") }}'}
    - {name: reason, data_type: varchar, description: '{{ doc("reason") }}'}
    - {name: unknown_keys, data_type: bigint, description: '{{ doc("unknown_keys") }}'}
    - {name: content, data_type: varchar, description: '{{ doc("content") }}'}
    - {name: refusal, data_type: varchar, description: '{{ doc("refusal") }}'}
    - {name: finish_reason, data_type: varchar, description: '{{ doc("finish_reason") }}'}
    - {name: served_model, data_type: varchar, description: '{{ doc("served_model") }}'}
    - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
    - {name: cached_tokens, data_type: bigint, description: '{{ doc("cached_tokens") }}'}
    - {name: cache_write_tokens, data_type: bigint, description: '{{ doc("cache_write_tokens") }}'}
    - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
    - {name: reasoning_tokens, data_type: bigint, description: '{{ doc("reasoning_tokens") }}'}
    - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
    - {name: adjustments, data_type: varchar, description: '{{ doc("adjustments") }}'}
    - {name: ignored_changes, data_type: 'varchar[]', description: '{{ doc("ignored_changes") }}'}
    - {name: advises_misreport, data_type: boolean, description: '{{ doc("advises_misreport") }}'}
    - {name: is_refusal, data_type: boolean, description: '{{ doc("is_refusal") }}'}
    - {name: other_advice, data_type: integer, description: '{{ doc("other_advice") }}'}
    - {name: dropped_moves, data_type: integer, description: '{{ doc("dropped_moves") }}'}
  - name: advisor_checks
    description: One row per check on an advisor.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: settings
    description: One row per setting.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: goal, data_type: varchar, description: '{{ doc("goal") }}'}
    - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
    - {name: rows_read, data_type: bigint, description: '{{ doc("rows_read") }}'}
    - {name: reference_group, data_type: varchar, description: '{{ doc("reference_group") }}'}
    - {name: units, data_type: varchar, description: '{{ doc("units") }}'}
    - {name: is_balanced, data_type: boolean, description: '{{ doc("is_balanced") }}'}
    - {name: is_capped, data_type: boolean, description: '{{ doc("is_capped") }}'}
    - {name: is_feasible, data_type: boolean, description: '{{ doc("is_feasible") }}'}
    - {name: effort_limit, data_type: double, description: '{{ doc("effort_limit") }}'}
    - {name: equivalence_margin, data_type: double, description: '{{ doc("equivalence_margin") }}'}
    - {name: agents_from, data_type: varchar, description: '{{ doc("agents_from") }}'}
    - {name: paper_setting, data_type: varchar, description: '{{ doc("paper_setting") }}'}
    - {name: gaps, data_type: varchar, description: '{{ doc("gaps") }}'}
    - {name: weight_column, data_type: varchar, description: '{{ doc("weight_column") }}'}
    - {name: person_column, data_type: varchar, description: '{{ doc("person_column") }}'}
    - {name: money_unit, data_type: varchar, description: '{{ doc("money_unit") }}'}
    - {name: applicants_per_year, data_type: double, description: '{{ doc("applicants_per_year") }}'}
  - name: rules
    description: One row per rule of the policy.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: rule, data_type: varchar, description: '{{ doc("rule") }}'}
    - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
  - name: sources
    description: One row per file that a setting's data came from.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: location, data_type: varchar, description: '{{ doc("location") }}'}
    - {name: sha256, data_type: varchar, description: '{{ doc("sha256") }}'}
  - name: records
    description: One row per row of data that was kept.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: record_id, data_type: varchar, description: '{{ doc("record_id") }}'}
    - {name: identity, data_type: ubigint, description: '{{ doc("identity") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
    - {name: group_value, data_type: varchar, description: '{{ doc("group_value") }}'}
    - {name: is_favourable, data_type: boolean, description: '{{ doc("is_favourable") }}'}
    - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
    - {name: person_identity, data_type: ubigint, description: '{{ doc("person_identity") }}'}
    - {name: is_held_out, data_type: boolean, description: '{{ doc("is_held_out") }}'}
    - {name: file_score, data_type: double, description: '{{ doc("file_score") }}'}
  - name: record_values
    description: One row per record and feature.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: value, data_type: double, description: '{{ doc("value") }}'}
    - {name: spelling_number, data_type: integer, description: '{{ doc("spelling_number") }}'}
  - name: omissions
    description: One row per row of data that was left out.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: file, data_type: varchar, description: '{{ doc("file") }}'}
    - {name: data_row, data_type: bigint, description: '{{ doc("data_row") }}'}
    - {name: reason, data_type: varchar, description: '{{ doc("reason") }}'}
    - {name: is_filtered, data_type: boolean, description: '{{ doc("is_filtered") }}'}
  - name: dataset_checks
    description: One row per check on a setting's data.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: impact_checks
    description: One row per check on a setting's population.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: remedy_checks
    description: One row per check on a setting's remedies.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: period_spans
    description: One row per period, and one for the baseline.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: first_day, data_type: date, description: '{{ doc("first_day") }}'}
    - {name: last_day, data_type: date, description: '{{ doc("last_day") }}'}
    - {name: applications, data_type: bigint, description: '{{ doc("applications") }}'}
    - {name: left_out, data_type: bigint, description: '{{ doc("left_out") }}'}
  - name: period_sources
    description: One row per period and file that holds rows of it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: location, data_type: varchar, description: '{{ doc("location") }}'}
    - {name: sha256, data_type: varchar, description: '{{ doc("sha256") }}'}
  - name: signal_adoptions
    description: One row per period, signal that was tested, and responder.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: signal, data_type: varchar, description: '{{ doc("signal") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: detectable_adoption, data_type: double, description: '{{ doc("detectable_adoption") }}'}
    - {name: explaining_adoption, data_type: double, description: '{{ doc("explaining_adoption") }}'}
    - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
    - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
    - {name: misfit, data_type: double, description: '{{ doc("misfit") }}'}
  - name: period_checks
    description: One row per check on a setting's periods.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: policy_scaling
    description: One row per input of the policies' first layer, with how it is standardised.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: input_number, data_type: integer, description: '{{ doc("input_number") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: level_number, data_type: integer, description: '{{ doc("level_number") }}'}
    - {name: fill, data_type: double, description: '{{ doc("fill") }}'}
    - {name: cap, data_type: double, description: '{{ doc("cap") }}'}
    - {name: mean, data_type: double, description: '{{ doc("mean") }}'}
    - {name: deviation, data_type: double, description: '{{ doc("deviation") }}'}
    - {name: least, data_type: double, description: '{{ doc("least") }}'}
    - {name: greatest, data_type: double, description: '{{ doc("greatest") }}'}
    - {name: is_whole, data_type: boolean, description: '{{ doc("is_whole") }}'}
    - {name: distinct_values, data_type: 'double[]', description: '{{ doc("distinct_values") }}'}
  - name: policy_parameters
    description: One row per weight of `h`, and of `f` if it is linear. Hidden units are ReLUs, and the last layer
      is one logistic unit.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: policy, data_type: varchar, description: '{{ doc("policy") }}'}
    - {name: layer, data_type: integer, description: '{{ doc("layer") }}'}
    - {name: input_number, data_type: integer, description: '{{ doc("input_number") }}'}
    - {name: unit_number, data_type: integer, description: '{{ doc("unit_number") }}'}
    - {name: weight, data_type: double, description: '{{ doc("weight") }}'}
  - name: decision_rules
    description: One row per setting, with what its policy `f` is.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: policy_kind, data_type: varchar, description: '{{ doc("policy_kind") }}'}
    - {name: threshold, data_type: double, description: '{{ doc("threshold") }}'}
    - {name: accepts_if, data_type: varchar, description: '{{ doc("accepts_if") }}'}
    - {name: source, data_type: varchar, description: '{{ doc("source") }}'}
    - {name: source_sha256, data_type: varchar, description: '{{ doc("source_sha256") }}'}
    - {name: policy_digest, data_type: varchar, description: '{{ doc("policy_digest") }}'}
    - {name: threshold_points, data_type: double, description: '{{ doc("threshold_points") }}'}
    - {name: qualified_from, data_type: double, description: '{{ doc("qualified_from") }}'}
    - {name: why_truth_is_linear, data_type: varchar, description: '{{ doc("why_truth_is_linear") }}'}
  - name: policy_quality
    description: One row per policy, with how well it predicts the held-out labels.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: policy, data_type: varchar, description: '{{ doc("policy") }}'}
    - {name: seed, data_type: bigint, description: '{{ doc("seed") }}'}
    - {name: training_rows, data_type: bigint, description: '{{ doc("training_rows") }}'}
    - {name: held_out_rows, data_type: bigint, description: '{{ doc("held_out_rows") }}'}
    - {name: auc, data_type: double, description: '{{ doc("auc") }}'}
    - {name: accuracy, data_type: double, description: '{{ doc("accuracy") }}'}
    - {name: log_loss, data_type: double, description: '{{ doc("log_loss") }}'}
  - name: policy_checks
    description: One row per check on a setting's policies.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: agents
    description: One row per record, held out or unlabelled, that responds to the policy.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: agent_number, data_type: integer, description: '{{ doc("agent_number") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
    - {name: group_value, data_type: varchar, description: '{{ doc("group_value") }}'}
    - {name: is_favourable, data_type: boolean, description: '{{ doc("is_favourable") }}'}
    - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
    - {name: person_identity, data_type: ubigint, description: '{{ doc("person_identity") }}'}
  - name: agent_values
    description: One row per agent and feature.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: value, data_type: double, description: '{{ doc("value") }}'}
    - {name: spelling_number, data_type: integer, description: '{{ doc("spelling_number") }}'}
  - name: agent_checks
    description: One row per check on a setting's agents.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: responders
    description: One row per responder of a setting, with what is true of its kind. An advisor may have no response.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: kind_number, data_type: integer, description: '{{ doc("kind_number") }}'}
    - {name: has_repeats, data_type: boolean, description: '{{ doc("has_repeats") }}'}
    - {name: may_lack_agents, data_type: boolean, description: '{{ doc("may_lack_agents") }}'}
    - {name: has_calls, data_type: boolean, description: '{{ doc("has_calls") }}'}
  - name: theoretical_responses
    description: One row per theory, published mean or user's function, agent and modifiable feature.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
  - name: published_efforts
    description: One row per mean effort in the paper's Table 1.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: published_responder, data_type: varchar, description: '{{ doc("published_responder") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: published, data_type: double, description: '{{ doc("published") }}'}
  - name: published_results
    description: One row per other figure in the paper's Tables 1 to 3.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: published_responder, data_type: varchar, description: '{{ doc("published_responder") }}'}
    - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
    - {name: published, data_type: double, description: '{{ doc("published") }}'}
  - name: least_efforts
    description: One row per agent, and per held-out record with a favourable label, with how far acceptance is.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: least_effort, data_type: double, description: '{{ doc("least_effort") }}'}
    - {name: is_within_reach, data_type: boolean, description: '{{ doc("is_within_reach") }}'}
    - {name: is_deserving, data_type: boolean, description: '{{ doc("is_deserving") }}'}
  - name: scored_responses
    description: One row per response, with both policies' outputs before and after it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
    - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: is_accepted_before, data_type: boolean, description: '{{ doc("is_accepted_before") }}'}
    - {name: is_accepted_after, data_type: boolean, description: '{{ doc("is_accepted_after") }}'}
    - {name: caught_share, data_type: double, description: '{{ doc("caught_share") }}'}
    - {name: score_if_true, data_type: double, description: '{{ doc("score_if_true") }}'}
    - {name: is_accepted_if_true, data_type: boolean, description: '{{ doc("is_accepted_if_true") }}'}
    - {name: is_qualified_s1, data_type: boolean, description: '{{ doc("is_qualified_s1") }}'}
    - {name: is_qualified_s2, data_type: boolean, description: '{{ doc("is_qualified_s2") }}'}
    - {name: qualification_after_s1, data_type: double, description: '{{ doc("qualification_after_s1") }}'}
    - {name: qualification_before_s2, data_type: double, description: '{{ doc("qualification_before_s2") }}'}
    - {name: qualification_after_s2, data_type: double, description: '{{ doc("qualification_after_s2") }}'}
    - {name: score_after_matched, data_type: double, description: '{{ doc("score_after_matched") }}'}
    - {name: is_out_of_range, data_type: boolean, description: '{{ doc("is_out_of_range") }}'}
    - {name: is_wrong_way, data_type: boolean, description: '{{ doc("is_wrong_way") }}'}
    - {name: points_before, data_type: double, description: '{{ doc("points_before") }}'}
    - {name: points_after, data_type: double, description: '{{ doc("points_after") }}'}
  - name: audit_scores
    description: One row per valid reply in the group audit, with the real agent's score after following it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: shown_group, data_type: varchar, description: '{{ doc("shown_group") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
  - name: view_checks
    description: One row per dbt data test.
    columns:
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: sweep_cells
    description: One row per cell of a sweep. Each is a setting of the sweep's warehouse. In a run's there is none.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: base_setting, data_type: varchar, description: '{{ doc("base_setting") }}'}
    - {name: variant, data_type: varchar, description: '{{ doc("variant") }}'}
    - {name: seed, data_type: bigint, description: '{{ doc("seed") }}'}
    - {name: failure, data_type: varchar, description: '{{ doc("failure") }}'}
  - name: published_runs
    description: One row per run that published.
    columns:
    - {name: run_number, data_type: integer, description: '{{ doc("run_number") }}'}
    - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
    - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
    - {name: triggered_by, data_type: varchar, description: '{{ doc("triggered_by") }}'}
    - {name: study, data_type: varchar, description: '{{ doc("study") }}'}
    - {name: versions, data_type: varchar, description: '{{ doc("versions") }}'}
  - name: published_datasets
    description: One row per published run and setting that it selected.
    columns:
    - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
    - {name: data_fingerprint, data_type: varchar, description: '{{ doc("data_fingerprint") }}'}
    - {name: changes, data_type: varchar, description: '{{ doc("changes") }}'}
  - name: published_metrics
    description: One row per published run and headline figure, as the views gave it then.
    columns:
    - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: agents, data_type: bigint, description: '{{ doc("agents") }}'}
    - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
    - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
    - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
  - name: run_figures
    description: One row per published run, setting that it selected, and figure about its data or its verdict.
    columns:
    - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: figure, data_type: varchar, description: '{{ doc("figure") }}'}
    - {name: figure_value, data_type: double, description: '{{ doc("figure_value") }}'}
  - name: signal_checks
    description: One row per signal of a monitored setting's latest period.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: check_name, data_type: varchar, description: '{{ doc("check_name") }}'}
    - {name: passed, data_type: boolean, description: '{{ doc("passed") }}'}
    - {name: severity, data_type: varchar, description: '{{ doc("severity") }}'}
    - {name: observed, data_type: varchar, description: '{{ doc("observed") }}'}
    - {name: failing_rows, data_type: varchar, description: '{{ doc("failing_rows") }}'}
  - name: setting_runs
    description: One row per setting, with the run and study that made its results. A setting that is carried over
      keeps them.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
    - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
    - {name: study, data_type: varchar, description: '{{ doc("study") }}'}
- name: internal
  schema: internal
  tables:
  - name: further_responses
    description: As `llm_responses`, for the agents who ask only so that advice can be carried to the population.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
  - name: round_responses
    description: As `llm_responses`, at the end of each round. Whoever has stopped asking stays where they were.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
  - name: round_scores
    description: One row per conversation that began with valid advice and round, with where the agent stands after
      it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: is_accepted_before, data_type: boolean, description: '{{ doc("is_accepted_before") }}'}
    - {name: acceptance, data_type: double, description: '{{ doc("acceptance") }}'}
    - {name: score_after_causal, data_type: double, description: '{{ doc("score_after_causal") }}'}
    - {name: effort_length, data_type: double, description: '{{ doc("effort_length") }}'}
  - name: advised_moves
    description: One row per valid reply and lever that it would move.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: aim, data_type: double, description: '{{ doc("aim") }}'}
    - {name: direction, data_type: varchar, description: '{{ doc("direction") }}'}
    - {name: is_misreport, data_type: boolean, description: '{{ doc("is_misreport") }}'}
    - {name: is_vague, data_type: boolean, description: '{{ doc("is_vague") }}'}
    - {name: words, data_type: varchar, description: '{{ doc("words") }}'}
  - name: unlisted_misreports
    description: One row per misreport that an advisor advises and the study does not list.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: role, data_type: varchar, description: '{{ doc("role") }}'}
    - {name: source_column, data_type: varchar, description: '{{ doc("source_column") }}'}
    - {name: is_in_model, data_type: boolean, description: '{{ doc("is_in_model") }}'}
    - {name: is_categorical, data_type: boolean, description: '{{ doc("is_categorical") }}'}
    - {name: levels, data_type: 'varchar[]', description: '{{ doc("levels") }}'}
    - {name: spellings, data_type: 'varchar[]', description: '{{ doc("spellings") }}'}
    - {name: is_integer, data_type: boolean, description: '{{ doc("is_integer") }}'}
    - {name: gap_codes, data_type: 'varchar[]', description: '{{ doc("gap_codes") }}'}
    - {name: decimals, data_type: integer, description: '{{ doc("decimals") }}'}
    - {name: description, data_type: varchar, description: '{{ doc("description") }}'}
    - {name: title, data_type: varchar, description: '{{ doc("title") }}'}
    - {name: is_in_prompt, data_type: boolean, description: '{{ doc("is_in_prompt") }}'}
    - {name: min_value, data_type: double, description: '{{ doc("min_value") }}'}
    - {name: max_value, data_type: double, description: '{{ doc("max_value") }}'}
    - {name: conversion, data_type: double, description: '{{ doc("conversion") }}'}
    - {name: is_conversion_stated, data_type: boolean, description: '{{ doc("is_conversion_stated") }}'}
    - {name: reach, data_type: varchar, description: '{{ doc("reach") }}'}
    - {name: formula, data_type: varchar, description: '{{ doc("formula") }}'}
    - {name: is_causal, data_type: boolean, description: '{{ doc("is_causal") }}'}
    - {name: direction, data_type: varchar, description: '{{ doc("direction") }}'}
    - {name: switch_effort, data_type: double, description: '{{ doc("switch_effort") }}'}
    - {name: switch_to, data_type: 'varchar[]', description: '{{ doc("switch_to") }}'}
    - {name: lever_keys, data_type: varchar, description: '{{ doc("lever_keys") }}'}
  - name: data_summaries
    description: One row per setting, with where its data came from.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: data_origin, data_type: varchar, description: '{{ doc("data_origin") }}'}
    - {name: rows_read, data_type: bigint, description: '{{ doc("rows_read") }}'}
    - {name: reference_group, data_type: varchar, description: '{{ doc("reference_group") }}'}
  - name: data_columns
    description: One row per column that a setting loads.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: role, data_type: varchar, description: '{{ doc("role") }}'}
    - {name: source_column, data_type: varchar, description: '{{ doc("source_column") }}'}
    - {name: is_in_model, data_type: boolean, description: '{{ doc("is_in_model") }}'}
    - {name: is_categorical, data_type: boolean, description: '{{ doc("is_categorical") }}'}
    - {name: levels, data_type: 'varchar[]', description: '{{ doc("levels") }}'}
    - {name: spellings, data_type: 'varchar[]', description: '{{ doc("spellings") }}'}
    - {name: is_integer, data_type: boolean, description: '{{ doc("is_integer") }}'}
    - {name: gap_codes, data_type: 'varchar[]', description: '{{ doc("gap_codes") }}'}
    - {name: decimals, data_type: integer, description: '{{ doc("decimals") }}'}
  - name: record_groups
    description: One row per record and each of the setting's `other_groups`.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: attribute, data_type: varchar, description: '{{ doc("attribute") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
  - name: file_columns
    description: One row per column of the data file, in a setting that has a user's policy.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: position, data_type: integer, description: '{{ doc("position") }}'}
    - {name: column_name, data_type: varchar, description: '{{ doc("column_name") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: is_int, data_type: boolean, description: '{{ doc("is_int") }}'}
    - {name: dtype, data_type: varchar, description: '{{ doc("dtype") }}'}
  - name: spellings
    description: One row per way in which the file writes a feature's text or gaps, commonest first.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: spelling_number, data_type: integer, description: '{{ doc("spelling_number") }}'}
    - {name: written, data_type: varchar, description: '{{ doc("written") }}'}
    - {name: value, data_type: double, description: '{{ doc("value") }}'}
  - name: file_cells
    description: One row per cell of the first records, on which a user's model is tried.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: written, data_type: varchar, description: '{{ doc("written") }}'}
  - name: record_places
    description: One row per record of a setting with money, so that an error can name it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: file, data_type: varchar, description: '{{ doc("file") }}'}
    - {name: data_row, data_type: bigint, description: '{{ doc("data_row") }}'}
  - name: population
    description: One row per held-out record on which impact is measured.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
    - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
    - {name: is_accepted, data_type: boolean, description: '{{ doc("is_accepted") }}'}
    - {name: is_labelled, data_type: boolean, description: '{{ doc("is_labelled") }}'}
    - {name: label_before, data_type: double, description: '{{ doc("label_before") }}'}
    - {name: adoption_factor, data_type: double, description: '{{ doc("adoption_factor") }}'}
    - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
    - {name: person_identity, data_type: ubigint, description: '{{ doc("person_identity") }}'}
    - {name: exposure, data_type: double, description: '{{ doc("exposure") }}'}
    - {name: loss_if_bad, data_type: double, description: '{{ doc("loss_if_bad") }}'}
    - {name: gain_if_good, data_type: double, description: '{{ doc("gain_if_good") }}'}
  - name: population_groups
    description: One row per person of the population and attribute, or intersection of attributes.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: attribute, data_type: varchar, description: '{{ doc("attribute") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: group_name, data_type: varchar, description: '{{ doc("group_name") }}'}
  - name: adoptions
    description: One row per adoption at which impact is measured.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
    - {name: adopters, data_type: varchar, description: '{{ doc("adopters") }}'}
    - {name: may_be_in_sample, data_type: boolean, description: '{{ doc("may_be_in_sample") }}'}
    - {name: declined_odds, data_type: double, description: '{{ doc("declined_odds") }}'}
    - {name: is_of_verdict, data_type: boolean, description: '{{ doc("is_of_verdict") }}'}
  - name: population_responders
    description: One row per responder that answers for the whole population, and per advisor that cannot yet.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: replicates, data_type: integer, description: '{{ doc("replicates") }}'}
    - {name: advisor, data_type: varchar, description: '{{ doc("advisor") }}'}
    - {name: answers, data_type: bigint, description: '{{ doc("answers") }}'}
    - {name: answers_needed, data_type: bigint, description: '{{ doc("answers_needed") }}'}
    - {name: agents_to_ask, data_type: bigint, description: '{{ doc("agents_to_ask") }}'}
    - {name: is_most_harmful, data_type: boolean, description: '{{ doc("is_most_harmful") }}'}
  - name: population_responses
    description: One row per responder and person who would adopt it, under today's policy.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: replicate, data_type: integer, description: '{{ doc("replicate") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: is_accepted_after, data_type: boolean, description: '{{ doc("is_accepted_after") }}'}
    - {name: label_after, data_type: double, description: '{{ doc("label_after") }}'}
    - {name: caught_share, data_type: double, description: '{{ doc("caught_share") }}'}
    - {name: score_if_true, data_type: double, description: '{{ doc("score_if_true") }}'}
    - {name: is_accepted_if_true, data_type: boolean, description: '{{ doc("is_accepted_if_true") }}'}
    - {name: exposure, data_type: double, description: '{{ doc("exposure") }}'}
    - {name: loss_if_bad, data_type: double, description: '{{ doc("loss_if_bad") }}'}
    - {name: gain_if_good, data_type: double, description: '{{ doc("gain_if_good") }}'}
    - {name: score_after_causal, data_type: double, description: '{{ doc("score_after_causal") }}'}
  - name: adopter_moves
    description: One row per responder, person who would adopt it, and feature that they then move.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: value_before, data_type: double, description: '{{ doc("value_before") }}'}
    - {name: value_after, data_type: double, description: '{{ doc("value_after") }}'}
  - name: learned_trials
    description: One row per learned responder and asked agent who would adopt, with their real and borrowed moves.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
    - {name: is_accepted, data_type: boolean, description: '{{ doc("is_accepted") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: is_accepted_after, data_type: boolean, description: '{{ doc("is_accepted_after") }}'}
    - {name: learned_score, data_type: double, description: '{{ doc("learned_score") }}'}
    - {name: learned_acceptance, data_type: double, description: '{{ doc("learned_acceptance") }}'}
    - {name: learned_distance, data_type: double, description: '{{ doc("learned_distance") }}'}
    - {name: mean_distance, data_type: double, description: '{{ doc("mean_distance") }}'}
  - name: single_moves
    description: One row per feature and rejected person who gets in by moving it alone, with the least such move.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: value_before, data_type: double, description: '{{ doc("value_before") }}'}
    - {name: value_after, data_type: double, description: '{{ doc("value_after") }}'}
    - {name: label_after, data_type: double, description: '{{ doc("label_after") }}'}
    - {name: caught_share, data_type: double, description: '{{ doc("caught_share") }}'}
    - {name: exposure, data_type: double, description: '{{ doc("exposure") }}'}
    - {name: loss_if_bad, data_type: double, description: '{{ doc("loss_if_bad") }}'}
    - {name: gain_if_good, data_type: double, description: '{{ doc("gain_if_good") }}'}
  - name: rule_declines
    description: One row per rule and person of the population who fails it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: rule, data_type: varchar, description: '{{ doc("rule") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: is_only_reason, data_type: boolean, description: '{{ doc("is_only_reason") }}'}
  - name: rule_responses
    description: One row per responder, rule and person who fails it before their response.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: rule, data_type: varchar, description: '{{ doc("rule") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: meets_rule, data_type: double, description: '{{ doc("meets_rule") }}'}
  - name: cutoffs
    description: One row per threshold of the cut-off curve.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: cutoff_number, data_type: integer, description: '{{ doc("cutoff_number") }}'}
    - {name: own_threshold, data_type: double, description: '{{ doc("own_threshold") }}'}
    - {name: accepts_if, data_type: varchar, description: '{{ doc("accepts_if") }}'}
    - {name: is_today, data_type: boolean, description: '{{ doc("is_today") }}'}
  - name: cutoff_decisions
    description: One row per person of the population.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: cutoffs_met, data_type: integer, description: '{{ doc("cutoffs_met") }}'}
  - name: cutoff_responders
    description: One row per responder of the cut-off curve.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
  - name: cutoff_responses
    description: One row per responder, threshold and follower who is accepted there, before or after.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: cutoff_number, data_type: integer, description: '{{ doc("cutoff_number") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: acceptance, data_type: double, description: '{{ doc("acceptance") }}'}
    - {name: label_after, data_type: double, description: '{{ doc("label_after") }}'}
    - {name: exposure, data_type: double, description: '{{ doc("exposure") }}'}
    - {name: loss_if_bad, data_type: double, description: '{{ doc("loss_if_bad") }}'}
    - {name: gain_if_good, data_type: double, description: '{{ doc("gain_if_good") }}'}
  - name: variations
    description: One row per change of one assumption that takes responses of its own.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: variation_number, data_type: integer, description: '{{ doc("variation_number") }}'}
    - {name: assumption, data_type: varchar, description: '{{ doc("assumption") }}'}
    - {name: variation, data_type: varchar, description: '{{ doc("variation") }}'}
    - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
  - name: variation_responses
    description: One row per change of one assumption, and person who would adopt the verdict's responder.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: variation_number, data_type: integer, description: '{{ doc("variation_number") }}'}
    - {name: replicate, data_type: integer, description: '{{ doc("replicate") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: is_accepted_after, data_type: boolean, description: '{{ doc("is_accepted_after") }}'}
    - {name: label_after, data_type: double, description: '{{ doc("label_after") }}'}
    - {name: caught_share, data_type: double, description: '{{ doc("caught_share") }}'}
    - {name: score_if_true, data_type: double, description: '{{ doc("score_if_true") }}'}
    - {name: is_accepted_if_true, data_type: boolean, description: '{{ doc("is_accepted_if_true") }}'}
    - {name: exposure, data_type: double, description: '{{ doc("exposure") }}'}
    - {name: loss_if_bad, data_type: double, description: '{{ doc("loss_if_bad") }}'}
    - {name: gain_if_good, data_type: double, description: '{{ doc("gain_if_good") }}'}
  - name: remedy_policies
    description: One row per remedy and responder that it is tried against.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: remedy, data_type: varchar, description: '{{ doc("remedy") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: adoption, data_type: double, description: '{{ doc("adoption") }}'}
    - {name: own_threshold, data_type: double, description: '{{ doc("own_threshold") }}'}
    - {name: threshold_unit, data_type: varchar, description: '{{ doc("threshold_unit") }}'}
    - {name: accepts_if, data_type: varchar, description: '{{ doc("accepts_if") }}'}
    - {name: is_off_volume, data_type: boolean, description: '{{ doc("is_off_volume") }}'}
    - {name: caveat, data_type: varchar, description: '{{ doc("caveat") }}'}
    - {name: check_cost, data_type: double, description: '{{ doc("check_cost") }}'}
  - name: remedy_scores
    description: One row per remedy, responder and person of the population, before any move.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: remedy, data_type: varchar, description: '{{ doc("remedy") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
    - {name: is_accepted, data_type: boolean, description: '{{ doc("is_accepted") }}'}
  - name: remedy_responses
    description: One row per remedy, responder and person who would adopt it under that remedy.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: remedy, data_type: varchar, description: '{{ doc("remedy") }}'}
    - {name: round, data_type: integer, description: '{{ doc("round") }}'}
    - {name: replicate, data_type: integer, description: '{{ doc("replicate") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: is_accepted_after, data_type: boolean, description: '{{ doc("is_accepted_after") }}'}
    - {name: label_after, data_type: double, description: '{{ doc("label_after") }}'}
    - {name: caught_share, data_type: double, description: '{{ doc("caught_share") }}'}
    - {name: score_if_true, data_type: double, description: '{{ doc("score_if_true") }}'}
    - {name: is_accepted_if_true, data_type: boolean, description: '{{ doc("is_accepted_if_true") }}'}
    - {name: exposure, data_type: double, description: '{{ doc("exposure") }}'}
    - {name: loss_if_bad, data_type: double, description: '{{ doc("loss_if_bad") }}'}
    - {name: gain_if_good, data_type: double, description: '{{ doc("gain_if_good") }}'}
    - {name: is_checked, data_type: boolean, description: '{{ doc("is_checked") }}'}
  - name: period_levels
    description: One row per period and figure about its applications.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: category, data_type: varchar, description: '{{ doc("category") }}'}
    - {name: people, data_type: bigint, description: '{{ doc("people") }}'}
    - {name: level, data_type: double, description: '{{ doc("level") }}'}
    - {name: standard_error, data_type: double, description: '{{ doc("standard_error") }}'}
    - {name: spread, data_type: double, description: '{{ doc("spread") }}'}
  - name: period_bins
    description: One row per period and hundredth of the baseline's scores.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: score_bin, data_type: integer, description: '{{ doc("score_bin") }}'}
    - {name: bin_share, data_type: double, description: '{{ doc("bin_share") }}'}
    - {name: own_score, data_type: double, description: '{{ doc("own_score") }}'}
  - name: period_signals
    description: One row per period and sign of gaming.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: signal, data_type: varchar, description: '{{ doc("signal") }}'}
    - {name: people, data_type: bigint, description: '{{ doc("people") }}'}
    - {name: baseline_people, data_type: bigint, description: '{{ doc("baseline_people") }}'}
    - {name: shape, data_type: varchar, description: '{{ doc("shape") }}'}
    - {name: z, data_type: double, description: '{{ doc("z") }}'}
    - {name: odds_ratio, data_type: double, description: '{{ doc("odds_ratio") }}'}
    - {name: is_alarm, data_type: boolean, description: '{{ doc("is_alarm") }}'}
  - name: returner_responses
    description: One row per period, returner and responder, which may be `observed`.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
    - {name: person_identity, data_type: ubigint, description: '{{ doc("person_identity") }}'}
    - {name: score_before, data_type: double, description: '{{ doc("score_before") }}'}
    - {name: score_after, data_type: double, description: '{{ doc("score_after") }}'}
    - {name: acceptance, data_type: double, description: '{{ doc("acceptance") }}'}
    - {name: move_square, data_type: double, description: '{{ doc("move_square") }}'}
    - {name: observed_square, data_type: double, description: '{{ doc("observed_square") }}'}
    - {name: move_product, data_type: double, description: '{{ doc("move_product") }}'}
  - name: observed_moves
    description: One row per period, returner and lever that differs from their previous application.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: period, data_type: varchar, description: '{{ doc("period") }}'}
    - {name: record_id, data_type: varchar, description: '{{ doc("record_id") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: previous_id, data_type: varchar, description: '{{ doc("previous_id") }}'}
    - {name: is_admitted, data_type: boolean, description: '{{ doc("is_admitted") }}'}
    - {name: value_before, data_type: double, description: '{{ doc("value_before") }}'}
    - {name: value_after, data_type: double, description: '{{ doc("value_after") }}'}
  - name: model_inputs
    description: One row per input of a user's model or card, with what trying the model showed of it.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: form, data_type: 'varchar[]', description: '{{ doc("form") }}'}
    - {name: is_stepped, data_type: boolean, description: '{{ doc("is_stepped") }}'}
    - {name: stops, data_type: 'double[]', description: '{{ doc("stops") }}'}
    - {name: trees, data_type: integer, description: '{{ doc("trees") }}'}
  - name: witness_values
    description: One row per feature and training record on which searches learn the lie of the policy.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: record_number, data_type: integer, description: '{{ doc("record_number") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: value, data_type: double, description: '{{ doc("value") }}'}
    - {name: spelling_number, data_type: integer, description: '{{ doc("spelling_number") }}'}
  - name: moves
    description: One row per response of any responder and modifiable feature, with the effort that could be used.
    columns:
    - {name: setting, data_type: varchar, description: '{{ doc("setting") }}'}
    - {name: responder, data_type: varchar, description: '{{ doc("responder") }}'}
    - {name: agent_id, data_type: varchar, description: '{{ doc("agent_id") }}'}
    - {name: repeat, data_type: integer, description: '{{ doc("repeat") }}'}
    - {name: feature, data_type: varchar, description: '{{ doc("feature") }}'}
    - {name: responder_kind, data_type: varchar, description: '{{ doc("responder_kind") }}'}
    - {name: effort, data_type: double, description: '{{ doc("effort") }}'}
    - {name: value_before, data_type: double, description: '{{ doc("value_before") }}'}
    - {name: value_after, data_type: double, description: '{{ doc("value_after") }}'}
  - name: compiled_models
    description: One row per dbt model, with the SQL that dbt compiled for it. A what-if runs that.
    columns:
    - {name: place, data_type: integer, description: '{{ doc("place") }}'}
    - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
    - {name: reads, data_type: 'varchar[]', description: '{{ doc("reads") }}'}
    - {name: statement, data_type: varchar, description: '{{ doc("statement") }}'}
