select setting, data_origin, responder, model, advisor_status as status, asked, valid, invalid, refused, failed,
    distinct_answers, cost_usd
from advice_quality
order by setting, responder
