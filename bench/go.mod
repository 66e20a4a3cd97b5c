module github.com/cronexpr/cronexpr/bench

go 1.25

require (
	github.com/go-co-op/gocron/v2 v2.23.2
	github.com/google/uuid v1.6.0
	github.com/hashicorp/cronexpr v1.1.3
	github.com/netresearch/go-cron v0.15.1
	github.com/reugn/go-quartz v0.15.2
	github.com/robfig/cron/v3 v3.0.1
	github.com/cronexpr/cronexpr v0.0.0
	github.com/teambition/rrule-go v1.8.2
)

require github.com/jonboulle/clockwork v0.5.0 // indirect

replace github.com/cronexpr/cronexpr => ../
