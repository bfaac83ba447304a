name: counterplay
profile: counterplay

flags:
  send_anonymous_usage_stats: false
  use_colors: false

models:
  counterplay:
    +materialized: view
    staging:
      +schema: staging
    intermediate:
      +schema: intermediate
    marts: &public
      +contract:
        enforced: true
      +persist_docs:
        relation: true
        columns: true
    sweep: *public
