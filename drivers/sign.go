package drivers

import "context"

// Sign shows and says things to the driver in one lane.
type Sign interface {
	// Run works the device until ctx ends. It calls health with nil once the
	// device works, and with an error that an installer can act on whenever it stops working.
	Run(ctx context.Context, health func(error))

	// Show never blocks, and only the latest text matters. It may be called from
	// several goroutines, and before Run.
	Show(SignText)
}

// SignText is everything that a sign shows at one time.
type SignText struct {
	// Lines run from the top. The sign's other lines are blank.
	Lines []string
	// Speech is said once. If it is empty, nothing is said.
	Speech string
}
