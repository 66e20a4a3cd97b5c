resources:
  - reindex.yaml
