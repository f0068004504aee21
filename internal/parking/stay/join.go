package stay

import "github.com/boomgate/boomgate/internal/parking/fact"

// Join mends a visit that two gates recorded apart. entered is the plate's last stay before orphan. It returns
// the exit that entered is to get, with the time and the gate of the orphan's, beside a fact.Joined for the orphan.
//
// The cloud and a gate may both do this. Their facts then differ at most in what each knew of
// the stay's payments and rights, and every fold takes the same one of the two exits.
func Join(entered, orphan Stay) (exited fact.Exited, ok bool) {
	// Two cars whose plates were not read are not the same car, and one that may still back out has not ended any stay.
	if orphan.Plate == "" || !orphan.LacksEntry() || !entered.LacksExit() || orphan.Exit.Proof == Unconfirmed {
		return fact.Exited{}, false
	}
	exit := orphan.Exit
	entered.Exit = nil
	exited = entered.Close(exit.Lane, exit.Reason, exit.At)
	exited.Unseen, exited.JoinedFrom = exit.Unseen, orphan.ID
	return exited, true
}

// HasExit reports whether a fact is an exit that the stay has already, as it is from a second joiner.
func (s Stay) HasExit(f fact.Fact) bool {
	exited, ok := f.Body.(fact.Exited)
	return ok && s.Exit != nil && s.Exit.At.Equal(f.At) && s.Exit.Gate == f.Gate && s.Exit.Lane == exited.Lane && s.Exit.Reason == exited.Reason
}
