package ledger

import (
	"context"
	"errors"

	"github.com/boomgate/boomgate/internal/parking/policy"
)

// checkConfined keeps an author of some lots from the two keys that reach beyond a lot:
// a provider is sent its payments, and pay_url is where the operator's checkout sends drivers.
func checkConfined(ctx context.Context, from source, was *policy.Policy, edit Edit) error {
	var provider, payURL string
	if was != nil {
		provider, payURL = was.Provider, was.PayURL
	}
	switch next := edit.File; {
	case !edit.Confined:
		return nil
	case next.Provider != provider:
		return conflict(errors.New("provider: only a manager of all lots may change it, in the console or by the API"))
	case next.PayURL == payURL, next.PayURL == "":
		return nil
	}
	files, err := queryAll(ctx, from, column[[]byte], `SELECT file FROM lots`)
	if err != nil {
		return err
	}
	for _, file := range files {
		if lot, err := policy.ParseAny("a stored file", file); err == nil && lot.PayURL == edit.File.PayURL {
			return nil
		}
	}
	return conflict(errors.New("pay_url: no lot uses this address yet, and only a manager of all lots may bring in a new one, in the console or by the API"))
}
