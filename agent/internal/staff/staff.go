// Package staff knows who is working a booth: it checks PINs against the lot file, and keeps sessions.
package staff

import (
	"context"

	"github.com/boomgate/boomgate/config"
)

// Person is someone who has signed in. The zero value is nobody, as at a gate with no staff.
type Person struct {
	Name string           `json:"name"`
	Role config.StaffRole `json:"role"`
}

// Supervises reports whether the person has a supervisor's rights.
func (p Person) Supervises() bool { return p.Role == config.Supervisor }

type personKey struct{}

// With returns a context in which the person acts.
func With(ctx context.Context, p Person) context.Context {
	return context.WithValue(ctx, personKey{}, p)
}

// Of returns the person who acts in a context.
func Of(ctx context.Context) Person {
	p, _ := ctx.Value(personKey{}).(Person)
	return p
}
