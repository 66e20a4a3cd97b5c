apiVersion: batch/v1
kind: CronJob
metadata:
  name: reindex-search
spec:
  schedule: "0 3 * * *"
