# Merge into your .golangci.yml.
version: "2"
linters:
  enable:
    - rootfix
  settings:
    custom:
      rootfix:
        type: module
        settings: # each may be left out
          enable: [] # rootguard, rootstrict
          disable: [] # rootwrite, rootread, rootslip
          strategy: auto # or root, or resolve
