// Package clustermetrics tests the Prometheus recipe of docs/cluster.md.
package clustermetrics
