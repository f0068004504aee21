package fleet_test

import (
	"bytes"
	"testing"
	"testing/synctest"

	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestAPublishedFileMayBringAPayURLUnlessUsersAreScoped(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		file := append([]byte("pay_url = 'https://pay.example.com'\n"), lotFile(2, "5.00")...)
		publish := func(scoped bool) (version int64) {
			s.ScopedUsers = scoped
			s.session.Receive(link.Message{Topic: wire.ConfigSet.Topic(north.Lot), Payload: file})
			synctest.Wait()
			return must(s.ledger.Lot(t.Context(), north.Lot)).Version
		}
		want(t, "the version after a scoped user's file", publish(true), 1)
		want(t, "whether the answer names the way", bytes.Contains(s.sent[len(s.sent)-1].Payload, []byte("in the console or by the API")), true)
		want(t, "the version on a trusted broker", publish(false), 2)
	})
}
