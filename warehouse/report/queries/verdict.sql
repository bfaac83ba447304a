select *, (select map(list(feature), list(wording)) from staging.stg_features where setting = $setting) as wordings
from verdicts
where setting = $setting
