package api

// Rights is what the routes for passes, the blocklist and imports work on.
type Rights struct{}

func (a *API) rightsRoutes() {}
