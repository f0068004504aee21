package access

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/config"
)

// Root is whoever holds the admin token file.
var Root = Actor{Name: "admin", Role: Admin, Scope: Scope{AllLots: true}}

// reserved are the authors that are no account.
var reserved = []string{Root.Name, "mqtt"}

// A name has no slash or colon, so it is never taken for a token's or a gate's.
var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@+-]{0,63}$`)

// ParseName returns the one spelling of an account's or a token's name.
func ParseName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(norm.NFKC.String(text)))
	if !namePattern.MatchString(name) {
		return "", errors.New("a name is 1 to 64 letters, digits and . _ @ + -, and begins with a letter or a digit")
	}
	return name, nil
}

// NewActor checks what an account or a token is to be given. Its errors begin with the field at fault.
func NewActor(text string, role Role, scope Scope) (Actor, error) {
	name, err := ParseName(text)
	switch {
	case err != nil:
		return Actor{}, fmt.Errorf("name: %w", err)
	case slices.Contains(reserved, name):
		return Actor{}, fmt.Errorf("name: %q is kept for changes that no account made", name)
	case !slices.Contains(Roles, role):
		return Actor{}, fmt.Errorf("role: it must be one of %v", Roles)
	case scope.AllLots == (len(scope.Lots) > 0):
		return Actor{}, errors.New("lots: name some lots or set all_lots, but not both")
	}
	for _, lot := range scope.Lots {
		if err := config.CheckID(lot); err != nil {
			return Actor{}, fmt.Errorf("lots: %w", err)
		}
	}
	scope.Lots = slices.Compact(slices.Sorted(slices.Values(scope.Lots)))
	return Actor{name, role, scope}, nil
}

// Holds reports whether the actor may do all that another may.
func (a Actor) Holds(other Actor) bool {
	beyond := func(lot string) bool { return !a.Covers(lot) }
	return a.Role.Includes(other.Role) && (a.AllLots || !other.AllLots && !slices.ContainsFunc(other.Lots, beyond))
}

// CappedBy returns the actor with only the rights that its owner has too.
func (a Actor) CappedBy(owner Actor) Actor {
	if !owner.Role.Includes(a.Role) {
		a.Role = owner.Role
	}
	if a.AllLots {
		a.Scope = owner.Scope
	} else {
		a.Lots = slices.DeleteFunc(slices.Clone(a.Lots), func(lot string) bool { return !owner.Covers(lot) })
	}
	return a
}

// Rights says in words what the actor may do.
func (a Actor) Rights() string {
	switch {
	case a.AllLots:
		return string(a.Role) + " of all lots"
	case len(a.Lots) == 0:
		return string(a.Role) + " of no lot"
	}
	return string(a.Role) + " of " + strings.Join(a.Lots, ", ")
}
