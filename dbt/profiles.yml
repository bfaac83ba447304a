counterplay:
  target: home
  outputs:
    # For `dbt build` in this folder: the working file of a home in which Counterplay has run.
    home: &working
      type: duckdb
      path: "{{ env_var('COUNTERPLAY_HOME', '../results') }}/.counterplay/working.duckdb"
      threads: 2
      config_options:
        autoinstall_known_extensions: false
    # For the copy of this folder that a run puts beside the working file. With one path for every home,
    # dbt need not parse the project again.
    copy:
      <<: *working
      path: ../working.duckdb
