apiVersion: batch/v1
kind: CronJob
spec: {schedule: "0 1 * * *"
