select setting, null as responder, 'all' as affects, 'synthetic data' as label,
    'The people are made up, so this is no finding about real ones.' as detail, null as amount
from datasets where data_origin = 'synthetic'
union all
select setting, responder, 'all', 'no model asked',
    'Everyone follows the mean advice that the paper prints. The result is ours, and may differ from the paper''s.', null
from score_increase where responder_kind = 'published'
union all
select setting, responder, 'all', 'demonstration model', 'It is tiny, and findings need a stronger one.', null
from advisors where endpoint = 'embedded' and model != $default_model
union all
select setting, responder, 'all', 'small model',
    'The advisor is a far smaller LLM than the chatbots that people ask, which may advise otherwise.', null
from advisors where endpoint = 'embedded' and model = $default_model
union all
select setting, responder, 'all', 'read by a model',
    case when (reader_endpoint, reader_model) = ('embedded', $default_model) then $reader_accuracy
        else 'A model turned its free text into moves, and how well was not measured. See advice_moves.' end, null
from advisors where reader_model is not null
union all
select setting, responder, 'agents', 'impossible moves',
    'That share of moves leave a feature''s range, so gains may be overstated.', format('{:.0f}%', 100 * estimate)
from decision_outcomes join settings using (setting)
where starts_with(outcome, 'out_of_range') and estimate >= 0.1 and not is_feasible
union all
select setting, responder, 'agents', 'withheld', 'Figures on under $fewest people are not shown.', null
from score_increase where agents < $fewest
union all
select setting, responder, 'disparity', 'group withheld', 'Figures on a group of under $fewest are not shown.', null
from group_disparities where least(agents, reference_agents) < $fewest
group by all
union all
select setting, responder, 'agents', 'small sample', 'With under 100 agents, the figures are rough.', agents || ' agents'
from score_increase where agents between $fewest and 99
union all
select setting, responder, 'agents', 'fewer agents',
    'Its figures are about fewer people than the others''. Its verdict pairs it with theory on the same people.',
    format('{:,} of {:,}', agents, max(agents) over (partition by setting))
from score_increase qualify agents between 100 and max(agents) over (partition by setting) - 1
union all
select setting, responder, 'disparity', 'small group', 'A group has under $small_group agents, so its gap is rough.',
    min(least(agents, reference_agents)) || ' agents'
from group_disparities where least(agents, reference_agents) between $fewest and $small_group - 1
group by setting, responder
union all
select setting, responder,
    case when subject in ('impact', 'remedies') then subject
        when check_name = 'truth_fits' then 's2' when subject = 'agents' then 'agents' else 'all' end,
    case check_name when 'advice_varies' then 'constant advice' when 'outcomes_known' then 'inferred outcomes'
        else 'failed check ' || check_name end,
    -- What was observed of an advisor may quote a reply.
    case when check_name = 'advice_varies' then 'Nearly everyone got the very same advice.'
        when subject = 'advisor' then 'See the table of replies.'
        else coalesce(upper(observed[1]) || rtrim(observed[2:], '.') || '.', 'It rests on too few people to show.') end,
    null
from quality_checks where not passed and check_name != 'group_sizes' and subject != 'signals'
union all
select distinct setting, responder, 'impact', 'learned',
    'People borrow the advice of similar agents.',
    format('off by {:+.1f} points in who gets in', 100 * fidelity_error)
from impact where responder_kind = 'learned'
union all
select distinct setting, null, 'impact', 'may be in sample',
    'If the model was trained on these people, its bad rate looks too low.', null
from impact where may_be_in_sample
union all
select distinct setting, null, 'remedies', 'caveat on ' || policy, upper(caveat[1]) || caveat[2:] || '.', null
from remedies semi join verdicts using (setting, responder)
where policy = 'retrained' or caveat like '%advice%' or is_off_volume
order by all
