load_from:
  - python_module:
      module_name: goldgate.definitions
      location_name: goldgate
