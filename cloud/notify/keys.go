package notify

import "slices"

// keyOrder holds, for each key, a line of jobs at each destination. Only the first job of a line may be called.
type keyOrder map[string][]*line

type line struct {
	destination string // by name, since a line lasts until Done has returned, and its destination may be forgotten first
	jobs        []*job
}

// line returns the line that j belongs in, or nil.
func (k keyOrder) line(j *job) *line {
	for _, l := range k[j.Key] {
		if l.destination == j.Destination {
			return l
		}
	}
	return nil
}

// add reports whether j has nothing to wait for.
func (k keyOrder) add(j *job) (first bool) {
	if j.Key == "" {
		return true
	}
	l := k.line(j)
	if l == nil {
		l = &line{destination: j.Destination}
		k[j.Key] = append(k[j.Key], l)
	}
	l.jobs = append(l.jobs, j)
	return len(l.jobs) == 1
}

// remove returns the job that now comes first in j's place, or nil.
func (k keyOrder) remove(j *job) (next *job) {
	if j.Key == "" {
		return nil
	}
	l := k.line(j)
	i := slices.Index(l.jobs, j)
	l.jobs = slices.Delete(l.jobs, i, i+1)
	switch {
	case len(l.jobs) == 0 && len(k[j.Key]) == 1:
		delete(k, j.Key)
	case len(l.jobs) == 0:
		k[j.Key] = slices.DeleteFunc(k[j.Key], func(other *line) bool { return other == l })
	case i == 0:
		return l.jobs[0]
	}
	return nil
}
