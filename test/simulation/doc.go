// Package simulation runs a lot of three gates and their cloud, as they ship, in
// virtual time and under faults. docs/reliability.md describes the method.
package simulation
