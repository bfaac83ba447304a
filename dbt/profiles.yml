counterplay:
  target: working
  outputs:
    working:
      type: duckdb
      path: ../working.duckdb
      threads: 1
      config_options:
        autoinstall_known_extensions: false
