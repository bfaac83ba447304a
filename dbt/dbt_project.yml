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
    # A mart is computed once, and is then read at once however many agents there are. One that only relabels a
    # table's rows, or that shows what publishing adds, says that it is a view.
    marts:
      +materialized: table
      <<: &public
        +contract:
          enforced: true
        +persist_docs:
          relation: true
          columns: true
    sweep: *public
