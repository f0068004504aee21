package enroll

import (
	"context"
	"crypto/x509"
	"strings"

	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
)

// mostRevoked keeps the papers within enrollment.MaxBody. A lot's gates remember the older ones, and tell each other.
const mostRevoked = 64

// papers go with a gate's certificate. They name the revoked keys of its lot, which it must refuse on its LAN.
func (o *Office) papers(ctx context.Context, issued *x509.Certificate) (enrollment.Papers, error) {
	holder, err := pki.IdentityOf(issued)
	if err != nil {
		return enrollment.Papers{}, err
	}
	keys, err := o.Ledger.RevokedKeys(ctx, holder.Lot, mostRevoked)
	if err != nil {
		return enrollment.Papers{}, err
	}
	notices := make([]string, len(keys))
	for i, key := range keys {
		notice, err := o.Authority.Revoke(key)
		if err != nil {
			return enrollment.Papers{}, err
		}
		notices[i] = string(notice)
	}
	return enrollment.Papers{
		Cloud: o.Cloud, Broker: o.Broker, Revoked: strings.Join(notices, " "),
		Authority: pki.EncodeCertificate(o.Authority.Certificate), Certificate: pki.EncodeCertificate(issued),
	}, nil
}
