package fact

import "github.com/boomgate/boomgate/internal/parking/pass"

const KindBooked Kind = "booked"

// Booked gives the whole state of the pass for one bay of a booking. Its plate is in the fact's Personal.
type Booked struct{ pass.BayTerms }

// With returns the pass that the body and its fact's Personal describe.
func (b Booked) With(who Personal) pass.Bay { return pass.Bay{BayTerms: b.BayTerms, Plate: who.Plate} }

func (Booked) Kind() Kind { return KindBooked }

func (b Booked) check(Header) error { return b.Check() }
