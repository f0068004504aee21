package rig

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
)

// PutAccount makes an account with a role in some lots or, if none is named, in all.
func (c Cloud) PutAccount(ctx context.Context, name, password, role string, lots ...string) error {
	terms, err := json.Marshal(struct {
		Password string   `json:"password"`
		Role     string   `json:"role"`
		AllLots  bool     `json:"all_lots"`
		Lots     []string `json:"lots,omitempty"`
	}{password, role, len(lots) == 0, lots})
	if err == nil {
		_, err = Call[Nothing](ctx, c.Client, http.MethodPut, "/accounts/"+url.PathEscape(name), terms)
	}
	return err
}
