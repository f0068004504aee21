package api

// Payments is what the routes for checkout, refunds and reconciliation work on.
type Payments struct{}

func (a *API) paymentRoutes() {}
