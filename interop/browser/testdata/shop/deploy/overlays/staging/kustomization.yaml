resources:
  - ../../base
patches:
  - path: reindex.yaml
