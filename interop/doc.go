// Package interop tests that an expression can drive robfig/cron, gocron and
// River's periodic jobs. It exports nothing: each takes a few lines, which
// docs/other-schedulers.md quotes from these tests for you to copy.
// It also tests an expression as a field of a YAML config and as a SQL column.
package interop
