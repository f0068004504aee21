// Package enroll gives gates and operators their certificates, and keeps the broker's rules in step with the ledger.
package enroll

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/acl"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	// reviewEvery bounds how long a broker misses what this process is not told of: an expiry, or another replica's change.
	reviewEvery = 5 * time.Second
	// outsiderLife is that of a user's and of Mosquitto's certificate, which nothing renews by itself.
	outsiderLife = 365 * 24 * time.Hour
)

// Options wires an office.
type Options struct {
	Ledger    *ledger.Ledger
	Authority *pki.Authority
	// Cloud is the host and port at which gates reach Serve, and Broker is the URL that they are to connect to.
	Cloud, Broker string
	// BrokerHosts are the names that an outside broker is reached by.
	BrokerHosts []string
	// ValidFor is the life of a gate's certificate.
	ValidFor time.Duration
	// Enforce is nil where the broker is an outside one.
	Enforce func(acl.Rules) error
	Now     func() time.Time
	Log     *slog.Logger
}

// Office is safe for concurrent use.
type Office struct {
	Options
	own     *pki.Own
	changed wake.Bell
	// reviewing keeps older rules from being put in force after newer ones.
	reviewing sync.Mutex
}

// Open returns once the broker has its rules.
func Open(ctx context.Context, options Options) (*Office, error) {
	o := &Office{Options: options, changed: wake.NewBell(), own: options.Authority.Own(pki.Identity{Role: pki.Cloud}, nil, options.Now)}
	o.Ledger.Watch(func(changes ledger.Changes) {
		if changes.Members {
			o.changed.Ring()
		}
	})
	return o, o.Review(ctx)
}

// Run keeps the broker's rules up to date until ctx ends.
func (o *Office) Run(ctx context.Context) {
	tick := time.NewTicker(reviewEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-o.changed:
		case <-ctx.Done():
			return
		}
		if err := o.Review(ctx); err != nil && ctx.Err() == nil {
			o.Log.Error("cannot bring the broker's rules up to date", "error", err)
		}
	}
}

// Review returns once the embedded broker enforces what the ledger now says.
func (o *Office) Review(ctx context.Context) error {
	if o.Enforce == nil {
		return nil
	}
	o.reviewing.Lock()
	defer o.reviewing.Unlock()
	members, err := o.Ledger.Members(ctx)
	if err != nil {
		return err
	}
	return o.Enforce(acl.For(members))
}

// Credential is this replica's, for one connection to a broker.
func (o *Office) Credential() (pki.Credential, error) {
	return o.Authority.Own(acl.Replica(o.Ledger.Cluster.Number()), nil, o.Now).Credential()
}

// Invitation is a gate's one-time token.
type Invitation struct {
	Token     string    `json:"token" doc:"For boomgate enroll. It is shown only this once"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (o *Office) Invite(ctx context.Context, gate ledger.Gate, life time.Duration) (Invitation, error) {
	secret, expires, err := o.Ledger.Invite(ctx, gate, life)
	token := enrollment.Token{Cloud: o.Cloud, Authority: pki.KeyOf(o.Authority.Certificate), Gate: gate.ID, Secret: secret}
	return Invitation{token.Text(), expires}, err
}

// UserPapers is what an operator's client needs besides its key.
type UserPapers struct {
	Broker      string    `json:"broker"`
	ClientID    string    `json:"client_id"`
	Authority   string    `json:"authority" doc:"In PEM"`
	Certificate string    `json:"certificate" doc:"In PEM"`
	ExpiresAt   time.Time `json:"expires_at"`
}

func (o *Office) CertifyUser(ctx context.Context, scope access.Scope, name string, key pki.PublicKey) (UserPapers, error) {
	issued, err := o.Ledger.CertifyMQTTUser(ctx, o.Authority, scope, name, key, outsiderLife)
	if err != nil {
		return UserPapers{}, err
	}
	return UserPapers{
		Broker: o.Broker, ClientID: issued.Subject.CommonName, ExpiresAt: issued.NotAfter,
		Authority: pki.EncodeCertificate(o.Authority.Certificate), Certificate: pki.EncodeCertificate(issued),
	}, o.Review(ctx)
}

// MosquittoPapers is what Mosquitto needs besides its key and its settings.
type MosquittoPapers struct {
	Broker      string    `json:"broker"`
	ACL         string    `json:"acl"`
	Authority   string    `json:"authority" doc:"In PEM"`
	Certificate string    `json:"certificate" doc:"In PEM"`
	Revoked     string    `json:"revoked" doc:"A CRL in PEM"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// ForMosquitto issues a broker's certificate, and gives the rules as they stand.
func (o *Office) ForMosquitto(ctx context.Context, key pki.PublicKey) (papers MosquittoPapers, err error) {
	members, err := o.Ledger.Members(ctx)
	if err != nil {
		return papers, err
	}
	revoked, err := o.Ledger.Revoked(ctx)
	if err != nil {
		return papers, err
	}
	issued, err := o.Authority.Issue(pki.Terms{Identity: pki.Identity{Role: pki.Broker}, Hosts: o.BrokerHosts, Life: outsiderLife}, key, o.Now())
	if err != nil {
		return papers, err
	}
	papers = MosquittoPapers{
		Broker: o.Broker, ACL: acl.For(members).Mosquitto(), ExpiresAt: issued.NotAfter,
		Authority: pki.EncodeCertificate(o.Authority.Certificate), Certificate: pki.EncodeCertificate(issued),
	}
	papers.Revoked, err = o.Authority.RevocationList(revoked, o.Now())
	return papers, err
}
