// Package acl says who may use the broker, and for which topics. The embedded broker and Mosquitto both get their rules from it.
package acl

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/sync/wire"
)

const everyTopic = "boomgate/v1/#"

// Member is a gate or an operator's client.
type Member struct {
	pki.Identity
	// Key is empty for one that has no certificate in force.
	Key pki.Fingerprint
	// Lots are a user's.
	Lots []string
}

// Grant is the topic filters that one party may subscribe to, and those that it may publish on, be it as a will or retained.
type Grant struct {
	// Key is empty for the cloud, which makes a new one in each process and gives none out.
	Key         pki.Fingerprint
	Read, Write []string
}

func (g Grant) Equal(other Grant) bool {
	return g.Key == other.Key && slices.Equal(g.Read, other.Read) && slices.Equal(g.Write, other.Write)
}

// Rules let in nobody whom they do not name.
type Rules map[pki.Identity]Grant

// Replica is who a replica of the cloud is on the broker, where a name may have only one connection.
func Replica(number int) pki.Identity {
	if number == 1 {
		return pki.Identity{Role: pki.Cloud}
	}
	return pki.Identity{Role: pki.Cloud, Name: strconv.Itoa(number)}
}

// For returns the rules for a cloud and its members.
func For(members []Member) Rules {
	gatesOf := map[string][]string{}
	for _, m := range members {
		if m.Role == pki.Gate {
			gatesOf[m.Lot] = append(gatesOf[m.Lot], m.Name)
		}
	}
	rules := Rules{}
	for n := range cluster.MostReplicas {
		rules[Replica(n+1)] = Grant{Read: []string{everyTopic}, Write: []string{everyTopic}}
	}
	for _, m := range members {
		if m.Key == "" {
			continue
		}
		grant := Grant{Key: m.Key}
		if m.Role == pki.Gate {
			grant.Read = []string{wire.Down.Topic(m.Name), wire.Config.Topic(m.Name)}
			grant.Write = []string{wire.Up.Topic(m.Name), wire.Status.Topic(m.Name)}
		}
		for _, lot := range m.Lots {
			grant.Write = append(grant.Write, wire.ConfigSet.Topic(lot))
			grant.Read = append(grant.Read, wire.ConfigResult.Topic(lot))
			for _, gate := range gatesOf[lot] {
				grant.Read = append(grant.Read, wire.Status.Topic(gate))
			}
		}
		rules[m.Identity] = grant
	}
	return rules
}

// Admit returns the grant for the holder of a verified certificate. A broker drops a client when
// another comes with its id, so each may use only its own: its common name, alone or before a colon.
func (r Rules) Admit(holder pki.Identity, key pki.Fingerprint, clientID string) (Grant, error) {
	grant, named := r[holder]
	if !named || holder.Role != pki.Cloud && grant.Key != key {
		return Grant{}, fmt.Errorf("the certificate of the %s is not in force", holder)
	}
	if own, _, _ := strings.Cut(clientID, ":"); own != holder.CommonName() {
		return Grant{}, fmt.Errorf("the %s must have the client id %q, and not %.100q", holder, holder.CommonName(), clientID)
	}
	return grant, nil
}

// Mosquitto returns the rules as an acl_file, for a listener that takes user names from certificates.
func (r Rules) Mosquitto() string {
	var file strings.Builder
	file.WriteString("# Written by boomgate-cloud mqtt mosquitto. Its next run replaces any edit.\n")
	byName := func(a, b pki.Identity) int { return strings.Compare(a.CommonName(), b.CommonName()) }
	for _, holder := range slices.SortedFunc(maps.Keys(r), byName) {
		fmt.Fprintf(&file, "\nuser %s\n", holder.CommonName())
		grant := r[holder]
		for _, topic := range grant.Read {
			fmt.Fprintf(&file, "topic read %s\n", topic)
		}
		for _, topic := range grant.Write {
			fmt.Fprintf(&file, "topic write %s\n", topic)
		}
	}
	return file.String()
}
