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
          enable: [] # rootguard (adds its races), rootstrict
          disable: [] # rootwrite, rootread, rootslip, rootguard
          strategy: auto # or root, or resolve
