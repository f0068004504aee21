package doctor

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/internal/enrollment"
)

// checkEnrollment asks as the agent would to renew, and stores nothing.
func checkEnrollment(ctx context.Context, held *identity.Enrolled) Finding {
	t, until := topic{check: "enrollment"}, held.Certificate.NotAfter.Format(time.DateOnly)
	switch papers, err := enrollment.Renew(ctx, held.Papers.Cloud, held.Credential); {
	case errors.Is(err, enrollment.ErrRefused):
		return t.fail(err.Error(), `make a token with "boomgate-cloud gate token", and run "boomgate enroll"`)
	case err != nil:
		return t.fail("the certificate, which ends on "+until+", cannot be renewed: "+err.Error(), "check the network, and that any firewall lets this computer reach "+held.Papers.Cloud)
	case papers != held.Papers:
		return t.warn("the cloud has a newer certificate or address than this gate, whose certificate ends on "+until, "the agent fetches them when it starts, and every hour")
	}
	return t.ok("the %s is known to %s, and its certificate ends on %s", held.Identity, held.Papers.Cloud, until)
}
