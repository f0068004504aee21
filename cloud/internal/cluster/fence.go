package cluster

import "context"

// fenced is a context that ends with a claim. It checks the claim whenever it is asked, and so whenever a query or a call
// begins under it, since a process that wakes from a pause may get that far before any timer has fired.
type fenced struct {
	context.Context
	end   context.CancelFunc
	holds func() bool
}

func fence(parent context.Context, holds func() bool) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancel(parent)
	return &fenced{ctx, end, holds}, end
}

func (f *fenced) checked() context.Context {
	if !f.holds() {
		f.end()
	}
	return f.Context
}

func (f *fenced) Done() <-chan struct{} { return f.checked().Done() }
func (f *fenced) Err() error            { return f.checked().Err() }
