select setting, data_origin, parse_filename(location) as file, left(sha256, 16) as sha256_starts_with
from sources
join datasets using (setting)
order by all
