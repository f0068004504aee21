package console

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

type mqttUser struct {
	Name string
	access.Scope
	ExpiresAt time.Time `json:"expires_at"`
}

type peoplePage struct {
	Accounts  []access.Actor
	Tokens    []ledger.Credential
	MQTTUsers []mqttUser
	// Lots are those to choose from.
	Lots  []lot
	Pager pager
	// AccountNames and MQTTNames are taken, and a PUT to one would replace what is there.
	AccountNames, MQTTNames []string
}

func peopleView(v *visit) (page peoplePage, err error) {
	accounts, err := get[struct{ Accounts []access.Actor }](v, "/accounts", nil)
	if err != nil {
		return page, err
	}
	tokens, err := get[struct{ Tokens []ledger.Credential }](v, "/tokens", nil)
	if err != nil {
		return page, err
	}
	mqtt, err := get[struct{ Users []mqttUser }](v, "/mqtt-users", nil)

	// A scope may name a lot that has no file yet, and saving the scope must not drop that.
	choices := maps.Clone(v.lots)
	offer := func(scope access.Scope) {
		for _, id := range scope.Lots {
			if _, known := choices[id]; !known {
				choices[id] = lot{ID: id}
			}
		}
	}
	unwanted := func(name string, scope access.Scope) bool {
		texts := []string{name}
		for _, id := range scope.Lots {
			texts = append(texts, id, v.lots[id].Name)
		}
		return !v.searchedFor(texts...)
	}
	for _, a := range accounts.Accounts {
		offer(a.Scope)
		page.AccountNames = append(page.AccountNames, a.Name)
	}
	for _, u := range mqtt.Users {
		offer(u.Scope)
		page.MQTTNames = append(page.MQTTNames, u.Name)
	}
	page.Lots = choices.sorted()
	page.Accounts, page.Pager = paginate(v, slices.DeleteFunc(accounts.Accounts, func(a access.Actor) bool { return unwanted(a.Name, a.Scope) }))
	page.Tokens = slices.DeleteFunc(tokens.Tokens, func(t ledger.Credential) bool { return unwanted(t.Name, t.Scope) })
	page.MQTTUsers = slices.DeleteFunc(mqtt.Users, func(u mqttUser) bool { return unwanted(u.Name, u.Scope) })
	return page, err
}

func (peoplePage) Roles() []access.Role { return access.Roles }

// List is how forms.js takes several values in one attribute.
func (peoplePage) List(items []string) string { return strings.Join(items, ",") }
