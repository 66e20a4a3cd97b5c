package timeline

import (
	"maps"
	"slices"
)

// Base names the environment that has no variants laid over it.
const Base = "base"

// Environments returns the names that can be chosen, in order. Base is among
// them if any job has both a base and a variant.
func Environments(schedules []Schedule) []string {
	names := map[string]bool{}
	for _, label := range Labels(schedules) {
		names[label] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// Labels returns each schedule's environment: Base for one that has variants, and
// "" for one that is the same everywhere.
func Labels(schedules []Schedule) []string {
	varies := map[string]bool{}
	for _, s := range schedules {
		if s.Job != "" && s.Environment != "" {
			varies[s.Job] = true
		}
	}
	labels := make([]string, len(schedules))
	for i, s := range schedules {
		labels[i] = s.Environment
		if s.Environment == "" && varies[s.Job] {
			labels[i] = Base
		}
	}
	return labels
}

// In returns the indexes of the schedules that run in an environment: its own, and
// the base of each job that has no variant there. The empty name chooses them all.
func In(environment string, schedules []Schedule) (indexes []int) {
	replaced := map[string]bool{}
	for _, s := range schedules {
		if s.Job != "" && s.Environment == environment {
			replaced[s.Job] = true
		}
	}
	for i, s := range schedules {
		if environment == "" || s.Environment == environment || s.Environment == "" && !replaced[s.Job] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
