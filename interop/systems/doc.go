// Package systems holds differential tests: seeded random texts and Format's
// output go to the real schedulers, whose answers must bear out Check's verdict.
// docs/systems.md says how to run them.
package systems
