select * from {{ source('internal', 'moves') }}
