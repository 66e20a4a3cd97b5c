- id: cronexpr
  name: check schedules
  description: Judge every cron schedule in the repository by the system that runs it.
  language: golang
  entry: cronexpr check -f .
  # A change to one file, such as a Helm template, can change what another holds.
  pass_filenames: false
  # Nearly any kind of text file can hold a schedule.
  types: [text]
