on: {schedule: [{cron: "0 1 * * *"
