package config

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Staff is one person who may sign in at a booth.
type Staff struct {
	// Name is recorded with all that they do.
	Name string    `toml:"name,required"`
	Role StaffRole `toml:"role"`
	// PINHash is a bcrypt hash, as "boomgate staff" writes it.
	PINHash string `toml:"pin_hash,required"`
}

// StaffRole says what a person may do at a booth.
type StaffRole string

// The roles.
const (
	Attendant StaffRole = "attendant"
	// Supervisor may also waive fees, extend the time for leaving, and hold a lane open.
	Supervisor StaffRole = "supervisor"
)

const maxStaff = 500

// pinHashPattern admits costs of 4 to 12, since a dearer hash would keep a booth computer busy for seconds.
var pinHashPattern = regexp.MustCompile(`^\$2[aby]\$(0[4-9]|1[0-2])\$[./A-Za-z0-9]{53}$`)

// StaffKey is the same for all spellings of a name that differ only in case, spacing or width.
func StaffKey(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
}

// Check reports every fault of a table that is not yet in a lot file.
func (s Staff) Check() error {
	r := &report{file: "staff", faulty: map[key]bool{}}
	s.check(r, "")
	return r.err()
}

func (s *Staff) setDefaults() { s.Role = Attendant }

func (s *Staff) check(r *report, at key) {
	checkName(r, at.dot("name"), s.Name)
	// A colon marks the authors who are not staff, such as "installer:root".
	if StaffKey(s.Name) == "" || strings.ContainsFunc(s.Name, func(c rune) bool { return c == ':' || unicode.IsControl(c) }) {
		r.add(at.dot("name"), "must be a name on one line, without a colon")
	}
	oneOf(r, at.dot("role"), s.Role, Attendant, Supervisor)
	// It is not quoted, since it may be the PIN itself.
	if !pinHashPattern.MatchString(s.PINHash) {
		r.add(at.dot("pin_hash"), `is not the hash of a PIN; make one with "boomgate staff"`)
	}
}

func (l *Lot) checkStaff(r *report) {
	if len(l.Staff) > maxStaff {
		r.add("staff", "is over the limit of %d items", maxStaff)
		return
	}
	names := claims{}
	for i := range l.Staff {
		person, at := &l.Staff[i], key("staff").item(i)
		person.check(r, at)
		names.claim(r, at.dot("name"), fmt.Sprintf("the name %.70q", StaffKey(person.Name)))
	}
}
