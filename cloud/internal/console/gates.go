package console

import (
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

// shownCertificates is enough to see the last few renewals.
const shownCertificates = 5

type certificateRow struct {
	ledger.Certificate
	Expired bool
}

type gateCard struct {
	fleet.GateView
	Certificates []certificateRow
}

func gatesView(v *visit) (cards []gateCard, err error) {
	list, err := get[struct{ Gates []fleet.GateView }](v, v.inLot("gates"), nil)
	for _, g := range list.Gates {
		issued, err := get[struct{ Certificates []ledger.Certificate }](v, v.inLot("gates", g.ID, "certificates"), nil)
		if err != nil {
			return nil, err
		}
		card := gateCard{GateView: g}
		for _, c := range issued.Certificates[:min(len(issued.Certificates), shownCertificates)] {
			card.Certificates = append(card.Certificates, certificateRow{c, v.now.After(c.ExpiresAt)})
		}
		cards = append(cards, card)
	}
	return cards, err
}
