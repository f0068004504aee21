package booth

import "strings"

// alarmView is an alarm's text in two parts: one for staff to read from afar, and one for an installer.
type alarmView struct{ Advice, Cause string }

// alarmParts splits a text of the form "Advice (cause)." Any other is all advice.
func alarmParts(text string) alarmView {
	advice, rest, _ := strings.Cut(text, " (")
	if cause, ok := strings.CutSuffix(rest, ")."); ok {
		return alarmView{Advice: advice + ".", Cause: cause}
	}
	return alarmView{Advice: text}
}
