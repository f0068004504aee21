// Package wear is the simulator's way to the benchmark of a gate's store. Only code under agent/ may import
// that store, and a name exported from there would be promised for good, so agent/storebench exports none and fills in Year.
package wear

import "context"

// Year fills a new store in dir with a year of traffic, for a gate whose cloud keeps up. It is nil unless agent/storebench is linked.
var Year func(ctx context.Context, dir string, carsPerDay int) (Result, error)

// Size is in bytes. Records are the keys and values in the file, without the room around them.
type Size struct {
	File    int64 `json:"file_bytes"`
	Records int64 `json:"record_bytes"`
}

// Result is what the year has done to the disk.
type Result struct {
	Cars   int  `json:"cars"`
	Facts  int  `json:"facts"`
	Day60  Size `json:"day_60"`
	Day365 Size `json:"day_365"`
	// Largest is the most bytes that the file ever had.
	Largest int64 `json:"largest_bytes"`
	// PerCar is all that the process wrote on the last day, when each fact had a commit of its own, over that day's cars.
	// PerFact is the same over its facts. Neither counts pictures, or what the file system adds.
	PerCar  int64 `json:"bytes_per_car"`
	PerFact int64 `json:"bytes_per_fact"`
}
