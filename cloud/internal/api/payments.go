package api

import "github.com/boomgate/boomgate/cloud/internal/checkout"

// Payments is what the routes for checkout, refunds and reconciliation work on.
type Payments struct {
	// Checkout is nil where none is configured.
	Checkout *checkout.Service
}

func (a *API) paymentRoutes() {}
