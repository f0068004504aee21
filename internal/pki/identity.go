// Package pki makes and checks the certificates by which gates, a cloud, its broker and operators know each other.
package pki

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Role is the kind of party that a certificate is for.
type Role string

const (
	Gate   Role = "gate"
	Cloud  Role = "cloud"
	Broker Role = "broker"
	// User is an operator's MQTT client.
	User Role = "user"
)

const scheme = "boomgate"

// Identity is who a certificate says its holder is. Only a gate has a Lot, and only a gate, a user or a further replica of the cloud a Name.
type Identity struct {
	Role      Role
	Lot, Name string
}

// CommonName is the certificate's subject, and also its holder's MQTT client id.
func (id Identity) CommonName() string {
	if id.Name == "" {
		return scheme + "-" + string(id.Role)
	}
	return scheme + "-" + string(id.Role) + "-" + id.Name
}

func (id Identity) String() string {
	text := strings.TrimSpace(string(id.Role) + " " + id.Name)
	if id.Lot != "" {
		text += " of lot " + id.Lot
	}
	return text
}

// uri is such as boomgate://gate/north?lot=central.
func (id Identity) uri() *url.URL {
	uri := &url.URL{Scheme: scheme, Host: string(id.Role), Path: "/" + id.Name}
	if id.Lot != "" {
		uri.RawQuery = url.Values{"lot": {id.Lot}}.Encode()
	}
	return uri
}

func (id Identity) usages() []x509.ExtKeyUsage {
	switch id.Role {
	case Broker:
		return []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	case User:
		return []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	default:
		return []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}
	}
}

// IdentityOf reads what a certificate claims. It verifies nothing.
func IdentityOf(certificate *x509.Certificate) (Identity, error) {
	if len(certificate.URIs) != 1 || certificate.URIs[0].Scheme != scheme {
		return Identity{}, errors.New("the certificate is not one of Boomgate's")
	}
	uri := certificate.URIs[0]
	return Identity{Role: Role(uri.Host), Lot: uri.Query().Get("lot"), Name: strings.TrimPrefix(uri.Path, "/")}, nil
}

// Is returns a check that a peer is this party. Every holder of a certificate could otherwise pose as the server.
func Is(wanted Identity) func(Identity) error {
	return func(peer Identity) error {
		if peer != wanted {
			return fmt.Errorf("the other end is the %s, and not the %s", peer, wanted)
		}
		return nil
	}
}
