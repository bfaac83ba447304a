select setting, null as responder, 'all' as affects, 'synthetic data' as label,
    'The people are drawn from summary statistics, so this is no finding about real ones.' as detail
from datasets where data_origin = 'synthetic'
union all
select setting, responder, 'all', 'published mean',
    'Everyone follows the mean advice that the paper prints. No model was asked.'
from score_increase where responder_kind = 'published'
union all
select setting, responder, 'all', 'demonstration model', 'It is small, and findings need a stronger one.'
from advisors where endpoint = 'embedded' and model != $default_model
union all
select setting, responder, 'all', 'small model', 'The chatbots that people ask are far larger, and may advise otherwise.'
from advisors where endpoint = 'embedded' and model = $default_model
union all
select setting, null, 'all', 'feasible moves',
    'Efforts are cut to bounds and whole steps. What theory spends on less than a whole step is lost.'
from settings where is_feasible
union all
select setting, responder, 'all', 'small sample', format('Only {} agents.', agents)
from score_increase where agents < 100
union all
select setting, responder, 'disparity', 'small group',
    format('One group has only {} agents.', min(least(agents, reference_agents)))
from group_disparities where least(agents, reference_agents) < $small_group
group by all
union all
select setting, responder,
    case when subject = 'drift' then 'history' when subject in ('impact', 'remedies') then subject
        when check_name = 'truth_fits' then 's2' else 'all' end,
    case check_name when 'advice_varies' then 'constant advice' else 'failed check: ' || check_name end,
    -- What was observed of an advisor may quote a reply.
    case when subject = 'advisor' then 'See the table of replies.' else observed end
from quality_checks where not passed and check_name != 'group_sizes'
union all
select distinct setting, responder, 'impact', 'learned',
    format('Its moves are borrowed from asked agents. The share who get in is off by {:+.1f} points.', 100 * fidelity_error)
from impact where responder_kind = 'learned'
union all
select distinct setting, null, 'impact', 'may be in sample',
    'If the model was trained on these people, its bad rate looks too low.'
from impact where may_be_in_sample
union all
select distinct setting, null, 'remedies', 'caveat on ' || policy, upper(caveat[1]) || caveat[2:] || '.'
from remedies where policy = 'retrained' or caveat like '%advice%' or caveat like '%like for like%'
order by all
