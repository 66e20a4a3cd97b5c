// Package recipes tests the runner's hooks with OpenTelemetry, Prometheus and a
// backoff library. It exports nothing: docs/recipes.md quotes the tests for you
// to copy.
package recipes
