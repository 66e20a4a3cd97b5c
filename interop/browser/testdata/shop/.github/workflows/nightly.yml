name: Nightly build
on:
  schedule:
    - cron: "0 1 * * *"
