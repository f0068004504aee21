// Package access says who is asking, and what they may do.
package access

import (
	"context"
	"slices"
)

// Role is how much someone may do in their lots. Each includes those before it.
type Role string

// The roles.
const (
	// Viewer looks.
	Viewer Role = "viewer"
	// Operator also helps drivers: opens an arm from afar, gives validations and makes orders.
	Operator Role = "operator"
	// Manager also changes a lot: its file, gates, passes, refunds and personal data.
	Manager Role = "manager"
	// Admin also manages accounts and tokens and, with every lot in scope, the cloud itself.
	Admin Role = "admin"
)

// Roles lists the roles from the least to the most.
var Roles = []Role{Viewer, Operator, Manager, Admin}

// Includes reports whether the role may do what another may.
func (r Role) Includes(other Role) bool {
	rank := slices.Index(Roles, other)
	return rank >= 0 && slices.Index(Roles, r) >= rank
}

// Scope is the lots that someone may see. The zero value has none.
type Scope struct {
	AllLots bool     `json:"all_lots,omitempty"`
	Lots    []string `json:"lots,omitempty"`
}

// Covers reports whether a lot is in the scope.
func (s Scope) Covers(lot string) bool { return s.AllLots || slices.Contains(s.Lots, lot) }

// Actor is an account or a token.
type Actor struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	Scope
}

// May reports whether the actor has a role in a lot.
func (a Actor) May(role Role, lot string) bool { return a.Role.Includes(role) && a.Covers(lot) }

type actorKey struct{}

// With marks a request as an actor's. Call it only once they have proved who they are.
func With(ctx context.Context, a Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, a)
}

// Of returns who is asking. A stranger is the zero Actor, who may do nothing.
func Of(ctx context.Context) Actor {
	a, _ := ctx.Value(actorKey{}).(Actor)
	return a
}
